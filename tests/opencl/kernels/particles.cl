// Structs: padded, nested, in buffers, by value, and returned.
//: problem:
//:   global: [20]
//:   args: {particles: {shape: [20, 9], fill: random}, box: [2, 0.1, 0.2, 0.8, 0.9, -3],
//:          table: {shape: [4, 2], fill: random}, nearest: {shape: [20, 2]}}
typedef struct { float2 low, high; } Bounds;
typedef struct { char kind; Bounds bounds; long shift; } Box;
typedef struct particle { uchar alive; double mass; short cell[3]; float x, y; enum { COLD, HOT } state; ushort age; } Particle;
typedef struct { int index; float distance; } Match;

static Match closer(Match a, Match b) {
    return b.distance < a.distance ? b : a;
}

static bool is_inside(const Bounds *bounds, float2 at) {
    return all(at >= bounds->low) && !any(at > bounds->high);
}

__kernel void move(__global Particle *particles, Box box, __constant float2 *table, __global Match *nearest) {
    Particle p = particles[get_global_id(0)];
    Match best = {-1, MAXFLOAT};
    for (int i = 0; i < 4; i++)
        best = closer(best, (Match){i, distance((float2)(p.x, p.y), table[i])});
    p.alive = is_inside(&box.bounds, (float2)(p.x, p.y));
    p.cell[best.index % 3] += box.shift * box.kind;
    p.mass *= p.age++;
    p.state = p.mass > 10 ? HOT : COLD;
    particles[get_global_id(0)] = p;
    nearest[get_global_id(0)] = best;
}
