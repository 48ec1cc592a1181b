// The few functions of <list>, <map>, <set> and the unordered containers that are not in
// libstdc++'s headers. The structs have the layouts that those headers give them.
#include "frontends/opencl/library/runtime/runtime.h"

#include <math.h>

// ---- Lists: rings, of which one node is the list itself ----

typedef struct ListNode {
    struct ListNode *next, *previous;
} ListNode;

#define LIST_NODE "_ZNSt8__detail15_List_node_base"

static void join_nodes(ListNode *first, ListNode *second) {
    first->next = second;
    second->previous = first;
}

MANGLED(LIST_NODE "7_M_hookEPS0_", void, list_insert, ListNode *node, ListNode *before) {
    join_nodes(before->previous, node);
    join_nodes(node, before);
}

MANGLED(LIST_NODE "9_M_unhookEv", void, list_remove, ListNode *node) {
    join_nodes(node->previous, node->next);
}

MANGLED(LIST_NODE "11_M_transferEPS0_S1_", void, list_move, ListNode *before, ListNode *first,
        ListNode *end) {
    ListNode *last = end->previous;
    if (before == end)
        return;
    join_nodes(first->previous, end);
    join_nodes(before->previous, first);
    join_nodes(last, before);
}

MANGLED(LIST_NODE "10_M_reverseEv", void, list_reverse, ListNode *list) {
    ListNode *node = list;
    do {
        *node = (ListNode){node->previous, node->next};
        node = node->next;
    } while (node != list);
}

// Each takes the other's place in its ring.
MANGLED(LIST_NODE "4swapERS0_S1_", void, list_swap, ListNode *a, ListNode *b) {
    ListNode *after_a = a->next, *after_b = b->next;
    list_remove(a);
    list_remove(b);
    join_nodes(a, a);
    join_nodes(b, b);
    if (after_b != b)
        list_insert(a, after_b);
    if (after_a != a)
        list_insert(b, after_a);
}

// ---- Red-black trees ----

enum { RED, BLACK };
enum { LEFT, RIGHT };

// A tree's header is a red node. It and the root are each other's parents, and its children are the
// first and the last node.
typedef struct TreeNode {
    int colour;
    struct TreeNode *parent, *children[2];
} TreeNode;

static bool is_red(const TreeNode *node) {
    return node && node->colour == RED;
}

static bool is_header(const TreeNode *node) {
    return node->colour == RED && node->parent->parent == node;
}

static int side_of(const TreeNode *node) {
    return node->parent->children[RIGHT] == node;
}

static TreeNode *furthest(TreeNode *node, int side) {
    while (node->children[side])
        node = node->children[side];
    return node;
}

// The header comes after the last node.
static TreeNode *neighbour(TreeNode *node, int side) {
    if (node->children[side])
        return furthest(node->children[side], !side);
    while (!is_header(node->parent) && side_of(node) == side)
        node = node->parent;
    return node->parent;
}

#define TREE_STEPS(name, pointer)                                                                  \
    MANGLED("_ZSt18_Rb_tree_increment" pointer "St18_Rb_tree_node_base", TreeNode *, name##_next,  \
            TreeNode *node) {                                                                      \
        return neighbour(node, RIGHT);                                                             \
    }                                                                                              \
    MANGLED("_ZSt18_Rb_tree_decrement" pointer "St18_Rb_tree_node_base", TreeNode *,               \
            name##_previous, TreeNode *node) {                                                     \
        return is_header(node) ? node->children[RIGHT] : neighbour(node, LEFT);                    \
    }
TREE_STEPS(tree, "P")
TREE_STEPS(constant_tree, "PK")

// The successor may be NULL.
static void take_place(TreeNode *header, const TreeNode *node, TreeNode *successor) {
    if (node->parent == header)
        header->parent = successor;
    else
        node->parent->children[side_of(node)] = successor;
    if (successor)
        successor->parent = node->parent;
}

static void adopt(TreeNode *parent, int side, TreeNode *child) {
    parent->children[side] = child;
    if (child)
        child->parent = parent;
}

// The node goes down on that side, and its other child comes up.
NOT_INLINED static void rotate(TreeNode *header, TreeNode *node, int side) {
    TreeNode *child = node->children[!side];
    take_place(header, node, child);
    adopt(node, !side, child->children[side]);
    adopt(child, side, node);
}

static void balance_after_insertion(TreeNode *header, TreeNode *node) {
    while (node->parent != header && is_red(node->parent)) {
        TreeNode *parent = node->parent, *grandparent = parent->parent;
        int side = side_of(parent);
        TreeNode *uncle = grandparent->children[!side];
        grandparent->colour = RED;
        if (is_red(uncle)) {
            parent->colour = uncle->colour = BLACK;
            node = grandparent;
            continue;
        }
        if (side_of(node) != side)
            rotate(header, parent, side);
        grandparent->children[side]->colour = BLACK;
        rotate(header, grandparent, !side);
        break;
    }
    header->parent->colour = BLACK;
}

NOT_INLINED MANGLED("_ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_", void,
                    tree_insert, bool is_left, TreeNode *node, TreeNode *parent, TreeNode *header) {
    int side = is_left ? LEFT : RIGHT;
    *node = (TreeNode){RED, parent, {NULL, NULL}};
    if (parent == header)
        header->parent = header->children[LEFT] = header->children[RIGHT] = node;
    else
        parent->children[side] = node;
    if (parent == header->children[side])
        header->children[side] = node;
    balance_after_insertion(header, node);
}

// The paths through `node`, which may be NULL, have one black node too few.
static void balance_after_removal(TreeNode *header, TreeNode *node, TreeNode *parent) {
    while (parent != header && !is_red(node)) {
        int side = parent->children[RIGHT] == node;
        TreeNode *sibling = parent->children[!side];
        if (is_red(sibling)) {
            sibling->colour = BLACK;
            parent->colour = RED;
            rotate(header, parent, side);
        } else if (is_red(sibling->children[!side])) {
            sibling->colour = parent->colour;
            parent->colour = sibling->children[!side]->colour = BLACK;
            rotate(header, parent, side);
            return;
        } else if (is_red(sibling->children[side])) {
            sibling->colour = RED;
            sibling->children[side]->colour = BLACK;
            rotate(header, sibling, !side);
        } else {
            sibling->colour = RED;
            node = parent;
            parent = node->parent;
        }
    }
    if (node)
        node->colour = BLACK;
}

NOT_INLINED MANGLED("_ZSt28_Rb_tree_rebalance_for_erasePSt18_Rb_tree_node_baseRS_", TreeNode *,
                    tree_remove, TreeNode *node, TreeNode *header) {
    for (int side = LEFT; side <= RIGHT; side++)
        if (header->children[side] == node)
            header->children[side] = neighbour(node, !side);
    // A node with two children gives its place to the next, which has at most one.
    bool has_both = node->children[LEFT] && node->children[RIGHT];
    TreeNode *leaving = has_both ? furthest(node->children[RIGHT], LEFT) : node;
    TreeNode *child = leaving->children[!leaving->children[LEFT]], *parent = leaving->parent;
    bool was_black = !is_red(leaving);
    take_place(header, leaving, child);
    if (has_both) {
        take_place(header, node, leaving);
        adopt(leaving, LEFT, node->children[LEFT]);
        adopt(leaving, RIGHT, node->children[RIGHT]);
        leaving->colour = node->colour;
    }
    if (was_black)
        balance_after_removal(header, child, parent == node ? leaving : parent);
    return node;
}

// ---- Hash tables ----

typedef struct {
    float most_load;
    size_t most_elements; // before the table must grow
} HashPolicy;

typedef struct {
    bool grows;
    size_t buckets;
} Growth;

#define HASH_POLICY "_ZNKSt8__detail20_Prime_rehash_policy"

static bool is_odd_prime(size_t number) {
    for (size_t divisor = 3; divisor * divisor <= number; divisor += 2)
        if (number % divisor == 0)
            return false;
    return true;
}

NOT_INLINED MANGLED(HASH_POLICY "11_M_next_bktEm", size_t, hash_choose_buckets, HashPolicy *policy,
                    size_t least) {
    size_t buckets = least | 1;
    while (!is_odd_prime(buckets))
        buckets += 2;
    policy->most_elements = (size_t)((double)buckets * policy->most_load);
    return buckets;
}

MANGLED(HASH_POLICY "14_M_need_rehashEmmm", Growth, hash_plan_growth, HashPolicy *policy,
        size_t buckets, size_t elements, size_t more) {
    enum { FIRST_BUCKETS = 11 };
    if (elements + more <= policy->most_elements)
        return (Growth){false, 0};
    size_t least = (size_t)ceil((double)(elements + more) / policy->most_load);
    if (least <= buckets) {
        policy->most_elements = (size_t)((double)buckets * policy->most_load);
        return (Growth){false, 0};
    }
    size_t doubled = 2 * buckets < FIRST_BUCKETS ? FIRST_BUCKETS : 2 * buckets;
    return (Growth){true, hash_choose_buckets(policy, least > doubled ? least : doubled)};
}

// Fowler, Noll and Vo's hash.
MANGLED("_ZSt11_Hash_bytesPKvmm", size_t, hash_bytes, const unsigned char *bytes, size_t count,
        size_t hash) {
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ bytes[i]) * 0x100000001b3;
    return hash;
}
