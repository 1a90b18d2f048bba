/* What the backend's steps share while they plan a sub-model. submodel.c gives their order. */
#ifndef BACKEND_PLANNER_H
#define BACKEND_PLANNER_H

#include "backend/program.h"
#include "backend/weights.h"
#include "graph/builder.h"

/* Element `index` is at offset + index . strides. */
typedef struct Place {
    Buffer *buffer;
    Dim offset;
    Shape strides;
} Place;

/* The nodes that one stage computes. Only the root is written to memory. */
typedef struct Group {
    Value *root;
    const Node *anchor;
    GPtrArray *nodes; /* consumers first */
} Group;

/* How a value is read by what follows it. */
typedef struct Reading {
    Group *group;
    const Value *through; /* the nearest node on the way that changes the index, or NULL */
    bool is_one_to_one;   /* each element ends up in exactly one element of the group's root */
    bool is_scattered;    /* its columns end up far apart there */
    bool is_repeated;     /* one reader takes elements many times over, or only from memory */
    bool is_shared;       /* it has several readers, but `group` and its path are of only one */
    bool is_turned;       /* some reader's columns are not its own */
    int recomputed;       /* the most nodes between it and a root that each reader computes anew */
} Reading;

/* How a matmul or convolution is computed, once its operands have been prepared for that. */
typedef struct Method {
    StageKind kind;
    int vectors; /* the width of a panel */
    /* Its picture is read in planes: channels are a product's outermost terms, and a nest's lanes
     * run along lines. */
    bool is_planar;
    bool is_paired;
    bool is_unpacked; /* its right operand is read where it lies */
    WeightFormat format;
    Dim depth;      /* terms per sum */
    Dim wanted;     /* of a sort: how many of the first indices are read */
    bool is_padded; /* a convolution whose third operand is a pixel of padding */
    int square;     /* the side of Winograd's */
} Method;

typedef struct IndexFacts IndexFacts;

typedef struct ValuePlan {
    bool is_weight;          /* evaluated now and stored in the package */
    int64_t source_elements; /* of a constant: how many of the model's numbers it is made from */
    const Value *recipe;     /* of a constant: its twin among the program's weights */
    Preparation *prepare;    /* makes a weight from its recipe, or NULL */
    int prepared_lanes;
    bool is_cache_copy;
    bool is_attention; /* one of the two products around a softmax */
    bool is_wanted_in_planes;
    bool is_live;
    bool in_memory;
    Place *place;

    const Value *container; /* the value whose memory this one fills part of */
    const Node *recurrence; /* the one with whose step it changes */
    bool is_read;
    Reading reading;
    Group *group; /* if it is a root */
    Method method;
    const IndexFacts *facts; /* once index_facts() has been asked */
} ValuePlan;

/* Where a result gets its memory. */
typedef enum Supply {
    SUPPLY_FRESH,
    SUPPLY_CALLER,    /* it is the model's output number `source` */
    SUPPLY_INHERITED, /* from the cell `source`, if that has memory of its own, and enough */
    SUPPLY_GROWING,   /* the same, or else it gets room to spare */
} Supply;

/* Where one of a sub-model's inputs or outputs lies. */
typedef struct Port {
    int cell;
    Shape strides;
    bool is_cache;      /* it starts with the elements of an input, and may lie where that does */
    bool is_disposable; /* whoever is given it is the last to read it, and may overwrite it */
    Supply supply;
    int source;
    Dim room; /* the symbol that receives the room of a cache of the caller's */
} Port;

typedef struct Planner {
    Program *program;
    Weights *weights;
    const GArray *typical_sizes; /* Definition: what the cost model takes some symbols to be */
    Submodel *submodel;
    const Port *inputs;
    Port *outputs; /* planning may change their supply */
    const Machine *machine;
    Graph *graph;
    Builder builder;
    GPtrArray *plans;  /* ValuePlan, by the value's id */
    GPtrArray *groups; /* in an order in which they can run */
} Planner;

/* Fills planner->submodel from planner->graph, which it uses up. The graph has no control flow, and
 * may gain guards. The fields from `builder` on need not be set. */
bool plan_submodel(Planner *planner, GError **error);

ValuePlan *plan_of(Planner *planner, const Value *value);
/* For the cost model: a static size itself, or a guess. At least 1. */
int64_t expected_size(const Planner *planner, Dim size);
/* The same, except that an open batch is taken to be a few, so as to suit any. */
int64_t expected_count(const Planner *planner, Dim size);
/* How these weights are to be laid out: `choice`, unless another variant has chosen already. */
int agree_on_choice(Planner *planner, const Value *weights, Choice kind, int choice);
/* How a stage computes this anchor, which may be NULL. */
StageKind stage_kind(Planner *planner, const Node *anchor);
/* Whether it is a pool or convolution that is a nest over planes. It may be NULL. */
bool goes_along_lines(Planner *planner, const Node *anchor);
/* A node like `model`, for a stage that no primitive describes. Its operands are not set. */
Node *add_stage_node(Planner *planner, const Node *model, Method method, int operands,
                     const Shape *shape);

/* A rule may change its node's operands, or return a value to take the place of its result. */
typedef Value *Rewrite(Planner *planner, Node *node);
/* Applies `rewrite` to each `op` that runs with the model, and sorts the graph again. */
void rewrite_nodes(Planner *planner, Op op, Rewrite *rewrite);

/* The steps. */
void inline_recurrences(Planner *planner);
void legalize_graph(Planner *planner);
void place_values(Planner *planner);
void fuse_nodes(Planner *planner);
void form_kernels(Planner *planner);
void work_in_place(Planner *planner);
void plan_memory(Planner *planner);

static inline const Value *beneath_reshapes(const Value *value)
{
    while (value_is(value, IR_RESHAPE))
        value = value->node->in[0];
    return value;
}

static inline bool moves_last_axis(const Node *transpose)
{
    const Perm *perm = &transpose->params.perm;
    return perm->axes[perm->rank - 1] != perm->rank - 1;
}

/* placement.c. A value that was given no place gets a dense buffer of its own. */
const Place *place_of(Planner *planner, const Value *value);
/* Has `value` stored with the weights, as what `prepare` makes of `constant`. */
void store_prepared(Planner *planner, const Value *value, const Value *constant,
                    Preparation *prepare, int lanes);
/* The place of a value that may be a view; `source` is what lies in memory. False if strides
 * cannot describe the view. */
bool strided_place(Planner *planner, const Value *value, Place *place, const Value **source);

/* The one with the most elements, which is the data rather than a scale or a mask. */
Value *largest_operand(const Node *node);

#endif
