#include "study/classify/dependence.h"

#include "sim/random.h"
#include "study/classify/residue.h"

enum { LEAST_SAMPLES = 32, MOST_VISITS = 10000000 };

typedef struct {
    const Dataflow *dataflow;
    Residue *values;
    Residue *slopes;   // of the output, with respect to each node; all 0 between walks
    uint64_t *pending; // a bit for each node that the walk has reached, and not yet left
    int64_t visits;
} Walk;

// An operation's value, and its derivative with respect to each operand.
typedef struct {
    Residue value, slopes[3];
    bool is_coefficient;
} Local;

static Residue scramble(uint64_t seed) {
    return random_next(&seed) % RESIDUE_PRIME;
}

// |x| stands in as x^2, and a compare as (a - b)^3. They depend on what the real ones do, and
// unlike a linear stand-in they do not cancel where the real ones would not.
static Local stand_in(ts_op op, Residue a, Residue b) {
    Residue gap = residue_subtract(a, b), square = residue_multiply(gap, gap);
    if (op == TS_GREATER) {
        Residue slope = residue_multiply(3, square);
        return (Local){residue_multiply(square, gap), .slopes = {slope, residue_negate(slope)}};
    }
    if (op == TS_ABS)
        return (Local){square, .slopes = {residue_add(a, a)}};
    // The larger or the smaller is (a + b +- |a - b|) / 2.
    Residue half = (RESIDUE_PRIME + 1) / 2, signed_gap = op == TS_MAX ? gap : residue_negate(gap);
    Residue twice = residue_add(residue_add(a, b), residue_multiply(gap, signed_gap));
    return (Local){residue_multiply(half, twice),
                   .slopes = {residue_add(half, signed_gap), residue_subtract(half, signed_gap)}};
}

static bool is_reciprocal(const Dataflow *dataflow, float word) {
    int64_t index = dataflow_node_of(dataflow, word);
    const DataflowNode *node = index < 0 ? NULL : dataflow_at(dataflow, index);
    return node && node->op == TS_DIV && dataflow_node_of(dataflow, node->operands[0]) < 0;
}

static Local local_of(const Walk *walk, const DataflowNode *node) {
    Residue operands[3];
    for (int i = 0; i < 3; i++) {
        int64_t source = dataflow_node_of(walk->dataflow, node->operands[i]);
        operands[i] = source < 0 ? residue_of_float(node->operands[i]) : walk->values[source];
    }
    Residue a = operands[0], b = operands[1], c = operands[2], minus_one = RESIDUE_PRIME - 1;
    switch (node->op) {
    case TS_NEG:
        return (Local){residue_negate(a), .slopes = {minus_one}};
    case TS_ADD:
        return (Local){residue_add(a, b), .slopes = {1, 1}};
    case TS_SUB:
        return (Local){residue_subtract(a, b), .slopes = {1, minus_one}};
    case TS_MUL:
        // To multiply by a reciprocal is to divide.
        return (Local){residue_multiply(a, b), .slopes = {b, a},
                       .is_coefficient = is_reciprocal(walk->dataflow, node->operands[0]) ||
                                         is_reciprocal(walk->dataflow, node->operands[1])};
    case TS_FMA:
        return (Local){residue_add(c, residue_multiply(a, b)), .slopes = {b, a, 1}};
    case TS_FMS:
        return (Local){residue_subtract(c, residue_multiply(a, b)),
                       .slopes = {residue_negate(b), residue_negate(a), 1}};
    case TS_SELECT:
        return (Local){residue_add(c, residue_multiply(a, residue_subtract(b, c))),
                       .slopes = {residue_subtract(b, c), a, residue_subtract(1, a)}};
    case TS_DIV:
    case TS_SQRT:
        break;
    default:
        return stand_in(node->op, a, b);
    }
    if (node->op == TS_DIV && dataflow_node_of(walk->dataflow, node->operands[1]) < 0) {
        Residue inverse = residue_invert(b);
        return (Local){residue_multiply(a, inverse), .slopes = {inverse}};
    }
    Residue value = scramble(scramble(a) + b);
    return (Local){value, {1, value}, .is_coefficient = true};
}

static void reach(Walk *walk, int64_t node, Residue slope) {
    walk->pending[node / 64] |= UINT64_C(1) << (node % 64);
    walk->slopes[node] = residue_add(walk->slopes[node], slope);
}

// Passes a node's slope on to its operands. A coefficient that is itself the output is a result,
// and does not stop the walk.
static void leave(Walk *walk, const DataflowNode *node, Residue slope, bool is_output) {
    Local local = slope ? local_of(walk, node) : (Local){0};
    if (local.is_coefficient && !is_output)
        slope = 0;
    for (int i = 0; i < 3; i++) {
        int64_t source = dataflow_node_of(walk->dataflow, node->operands[i]);
        if (source >= 0)
            reach(walk, source, residue_multiply(slope, local.slopes[i]));
    }
}

// Operands come before their users, so going down the numbers meets each node once, complete.
static Dependence walk_back(Walk *walk, int64_t output) {
    Dependence found = {0};
    reach(walk, output, 1);
    walk->visits += output / 1024;
    for (int64_t word = output / 64; word >= 0; word--) {
        while (walk->pending[word]) {
            int bit = 63 - __builtin_clzll(walk->pending[word]);
            int64_t index = word * 64 + bit;
            const DataflowNode *node = dataflow_at(walk->dataflow, index);
            Residue slope = walk->slopes[index];
            walk->pending[word] ^= UINT64_C(1) << bit;
            walk->slopes[index] = 0;
            walk->visits++;
            if (node->op != TS_MOVE)
                leave(walk, node, slope, index == output);
            found.reachable += node->op == TS_MOVE;
            found.w += node->op == TS_MOVE && slope;
        }
    }
    return found;
}

Dependence dependence_measure(const Dataflow *dataflow, const float *outputs, int64_t count) {
    size_t nodes = dataflow->nodes->len;
    g_autofree Residue *values = g_new(Residue, nodes + 1), *slopes = g_new0(Residue, nodes + 1);
    g_autofree uint64_t *pending = g_new0(uint64_t, nodes / 64 + 1);
    Walk walk = {dataflow, values, slopes, pending, 0};
    for (size_t i = 0; i < nodes; i++) {
        const DataflowNode *node = dataflow_at(dataflow, (int64_t)i);
        values[i] = node->op == TS_MOVE ? scramble(i) : local_of(&walk, node).value;
    }
    // Steps of a large prime visit every output once, well spread. They start at the last, which
    // in a scan is the one that depends on most.
    const int64_t stride = 2654435761;
    Dependence most = {0};
    for (; most.sampled < count && (most.sampled < LEAST_SAMPLES || walk.visits < MOST_VISITS);
         most.sampled++) {
        int64_t node =
            dataflow_node_of(dataflow, outputs[(count - 1 + most.sampled * stride) % count]);
        Dependence found = node < 0 ? (Dependence){0} : walk_back(&walk, node);
        most.w = MAX(most.w, found.w);
        most.reachable = MAX(most.reachable, found.reachable);
    }
    return most;
}
