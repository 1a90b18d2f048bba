/* The intermediate representation: nodes that each define their values once.
 *
 * A frontend gives a graph of operators, whose values have no types yet. Lowering gives a graph of
 * primitives, all of whose values have a type and a shape. A graph owns every node and value ever
 * made in it, so pointers stay valid until it is freed, even when a pass drops the node.
 */
#ifndef GRAPH_GRAPH_H
#define GRAPH_GRAPH_H

#include "graph/attr.h"
#include "graph/dim_set.h"
#include "graph/error.h"
#include "graph/functions.h"
#include "graph/text_routines.h"

typedef struct Node Node;
typedef struct Value Value;
typedef struct CustomCall CustomCall;
typedef struct CustomOps CustomOps;

/* graph/builder.h says what each primitive computes. */
typedef enum Op {
    IR_OPERATOR, /* not yet lowered */
    IR_CONSTANT,
    IR_DIMS,
    IR_IOTA,
    IR_ELEMENTWISE,
    IR_RESHAPE,
    IR_TRANSPOSE,
    IR_SLICE,
    IR_BROADCAST,
    IR_PAD,
    IR_CONCAT,
    IR_GATHER,
    IR_SCATTER,
    IR_REDUCE,
    IR_SCAN,
    IR_SORT,
    IR_POOL,
    IR_MATMUL,
    IR_CONV,
    IR_RECURRENCE,
    IR_SUPPRESS,
    IR_FIND,
    IR_ELIMINATE,
    IR_FOURIER,
    IR_TEXT,
    IR_BITCAST,
    IR_FOREST,
    IR_MEASURE,
    IR_IF,
    IR_WHILE,
    IR_CUSTOM,
    OP_COUNT
} Op;

typedef enum ValueKind {
    VALUE_TENSOR,
    VALUE_SEQUENCE,
    VALUE_OPTIONAL,
    VALUE_OPTIONAL_SEQUENCE, /* only a source's input, which has no content yet to tell that by */
} ValueKind;

/* What a value of any kind is like. See ops/form.h. */
typedef struct Form {
    bool is_optional, is_sequence;
    Om2Type type; /* OM2_NO_TYPE for an optional that is always empty */
    Shape shape; /* of the tensor or the elements, perhaps VARYING; rank -1 if there never is one */
} Form;

/* In the shape that a sequence's elements share: a dimension in which they may differ. */
#define VARYING dim_of(-1)
/* Each of that shape's MAX_RANK dimensions, if even their ranks may differ. */
#define ANY_RANK dim_of(-2)

static inline bool has_any_rank(const Shape *shape)
{
    return shape->rank == MAX_RANK && dim_equal(shape->dims[0], ANY_RANK);
}

struct Value {
    int id;           /* below graph->value_count: an index for side tables */
    const char *name; /* from the model, or NULL; any text, and not always unique */
    ValueKind kind;
    Om2Type type;     /* OM2_NO_TYPE until known */
    Shape shape;      /* rank -1 until known */
    Node *node;       /* NULL for a graph's input */
    bool is_constant; /* depends on no input and no symbol, so evaluate_constant() can give it */
    int uses;         /* by nodes and as an output; exact after graph_sort() */

    /* What was cheap to work out when the value was made, or NULL. See graph/evaluate.h. */
    Tensor *contents; /* of a constant that is small or a view of the model's own tensors */
    Shape *elements;  /* of a small integer value that depends only on symbols */
};

enum { MAX_WINDOW_RANK = 3 };

/* Along one spatial axis, output o reads input o * stride + k * dilation - pad_before, for each k
 * below size. There are as many outputs as whole windows fit in the padded input. */
typedef struct WindowAxis {
    int64_t size, stride, dilation;
    Dim pad_before, pad_after;
} WindowAxis;

typedef struct Window {
    int rank;
    WindowAxis axes[MAX_WINDOW_RANK];
} Window;

/* What a primitive needs besides its operands. Fields that it does not use are zero. */
typedef struct Params {
    Function function; /* elementwise, scatter, reduce, scan, pool, forest */
    int axis;          /* slice, pad, concat, gather, scan, sort */
    int64_t groups;    /* conv */
    /* measure: what it defines. while: its number of turns. The other symbols that an if or a while
     * defines are named after this one. */
    Dim symbol;
    union {
        Tensor *tensor;  /* constant; the node holds a reference */
        Om2Type type;    /* elementwise cast, bitcast */
        Shape shape;     /* reshape, broadcast and iota: the result's. dims: its elements */
        Perm perm;       /* transpose */
        AxisSet axes;    /* reduce */
        bool descending; /* sort */
        bool centred;    /* suppress */
        Window window;   /* pool, conv */
        struct {
            Dim start, size;
            int64_t step;
        } slice;
        struct {
            Dim before, after;
        } pad;
        struct {
            TextRoutine routine;
            Dim width;
        } text;
        struct {
            Graph *body; /* the node holds a reference */
            int states, sequences;
        } recurrence;
        CustomCall *custom; /* the node holds a reference */
        Graph *branches[2]; /* if: then and else; the node holds references */
        struct {
            Graph *body; /* the node holds a reference */
            int carried;
        } loop;
    };
} Params;

/* Where a node came from. Primitives share the origin of the operator that they implement. */
typedef struct Origin {
    const char *name;    /* the node's, or failing that its first output's */
    const char *op_type; /* "Conv" */
    int line, column;    /* in a text file, from 1; otherwise 0 */
} Origin;

struct Node {
    int id; /* its position in graph->owned_nodes */
    Op op;
    Origin origin;
    int input_count, output_count;
    Value **in; /* an operator's omitted inputs and outputs are NULL */
    Value **out;
    Params params; /* a primitive's */

    /* An operator is origin.op_type, as `opset` of `domain` defines it ("" is ONNX's own). Nodes
     * of a subgraph among its attributes may read the values of enclosing graphs. */
    const char *domain;
    int opset;
    bool is_unnamed;      /* in the model, so that origin.name is its first output's */
    bool is_from_pytorch; /* which settles what ONNX leaves in doubt */
    GPtrArray *attrs;
};

/* A condition on the symbols that could not be proved: `zero` must be 0 when the model runs.
 * A graph's guards are checked in order, since one may fail only because an earlier one has. */
typedef struct Guard {
    Dim zero;
    Origin origin;
    const char *reason; /* for the error: "the inner sizes of the product must be equal" */
    bool is_assumption; /* if it fails, the variant that broadcasts either way may still run */
} Guard;

typedef struct SymbolSource SymbolSource;

struct Graph {
    const char *name;
    GPtrArray *inputs;         /* Value */
    GPtrArray *outputs;        /* Value; may repeat, and may be inputs or constants */
    GPtrArray *output_names;   /* const char, one per output */
    GPtrArray *nodes;          /* Node, producers first after graph_sort() */
    GPtrArray *awaited;        /* Value: of the operators that control edges keep, read or not */
    GPtrArray *detached_types; /* const char: of the nodes in AIR subgraphs that nothing calls */
    GPtrArray *properties;     /* char: what the file says of the model, as "name=value" */
    /* Form, for each of the model's own inputs and outputs; NULL if they are all plain tensors.
     * Otherwise the lists above hold their parts, as ops/boundary.h says. */
    GArray *input_forms, *output_forms;
    GArray *guards;               /* Guard; changed only through graph/guard_list.h */
    GHashTable *guards_by_symbol; /* private to that */
    DimSet *late_symbols; /* those that its primitives define, even ones that were dropped */
    /* Whether a symbolic dimension may turn out to be a 1 that repeats. See graph/builder.h. */
    bool broadcasts_either_way;
    bool may_name_sizes;         /* see ir_name_size(); only while it is being lowered */
    bool is_body;                /* a primitive holds it */
    const CustomOps *custom_ops; /* for lowering; may be NULL */
    bool schedules_on_host;      /* whether small nodes go to HostCPU kernels */
    SymbolSource *symbol_source; /* of fresh names; shared with its bodies */
    int value_count;
    GPtrArray *owned_nodes, *owned_values;
};

/* Strings given to these functions are interned, so they need not outlive the call. */
Graph *graph_new(const char *name);
/* An empty graph to lower `source` into: with its name and options, and with fresh symbols that
 * differ from all of its own. */
Graph *graph_new_like(const Graph *source);
/* An empty graph with the options of `outer`, and the same source of fresh symbols. */
Graph *graph_new_within(const Graph *outer, const char *name);
Graph *graph_ref(Graph *graph);
void graph_unref(Graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Graph, graph_unref)

/* `shape` is NULL if even the rank is unknown. */
Value *graph_add_input(Graph *graph, const char *name, Om2Type type, const Shape *shape);
void graph_add_output(Graph *graph, const char *name, Value *value);
/* Appends a node whose inputs and outputs are all NULL, and checks nothing. For frontends: others
 * use a Builder. An IR_OPERATOR comes with an empty list of attributes. */
Node *graph_add_node(Graph *graph, Op op, Origin origin, int input_count, int output_count);
/* A value that nothing defines yet. */
Value *graph_add_value(Graph *graph, const char *name);
/* Makes output `port` of `node`, with no type or shape yet. */
Value *graph_add_result(Graph *graph, Node *node, int port, const char *name);
/* An IR_CONSTANT node, typed and shaped. */
Value *graph_add_constant(Graph *graph, const char *name, const Tensor *tensor);

/* Puts producers before consumers, otherwise keeping the order; drops the nodes that no output
 * needs, counting what operators' subgraphs read; and counts uses. Fails on a cycle. A node or a
 * guard needs the definers of its symbols, and a measure always stays, since it checks a range. */
bool graph_sort(Graph *graph, GError **error);
/* Whether any of its results has a use. Being needed for a symbol counts as a use of the first. */
bool node_is_used(const Node *node);

/* Whether it calls an impure custom operator, itself or in a body, and so runs even if unused. */
bool node_has_effect(const Node *node);

enum { MAX_BODIES = 2 };
/* The graphs that a primitive holds. Returns their number. */
int node_bodies(const Node *node, Graph *bodies[MAX_BODIES]);
/* The same, as the places in `params` that hold them. */
int params_bodies(Op op, Params *params, Graph **places[MAX_BODIES]);

static inline Node *graph_node(const Graph *graph, guint position)
{
    return g_ptr_array_index(graph->nodes, position);
}

static inline Value *graph_input(const Graph *graph, guint position)
{
    return g_ptr_array_index(graph->inputs, position);
}

static inline Value *graph_output(const Graph *graph, guint position)
{
    return g_ptr_array_index(graph->outputs, position);
}

static inline const Guard *graph_guard(const Graph *graph, guint position)
{
    return &g_array_index(graph->guards, Guard, position);
}

/* False for a value of an enclosing graph. */
static inline bool graph_owns(const Graph *graph, const Value *value)
{
    return value->id < graph->value_count && graph->owned_values->pdata[value->id] == value;
}

static inline bool value_is(const Value *value, Op op)
{
    return value->node && value->node->op == op;
}

static inline bool value_is_function(const Value *value, Function function)
{
    return value_is(value, IR_ELEMENTWISE) && value->node->params.function == function;
}

/* A view only renumbers the elements of its one operand. */
static inline bool op_is_view(Op op)
{
    return op == IR_RESHAPE || op == IR_TRANSPOSE || op == IR_SLICE || op == IR_BROADCAST;
}

static inline bool op_defines_symbols(Op op)
{
    return op == IR_MEASURE || op == IR_IF || op == IR_WHILE;
}

/* `node "conv1" (Conv)`, after "line:column: " if known, with control characters escaped. */
char *origin_to_string(const Origin *origin);
/* Sets `error` to the origin, ": " and the message. Returns false. */
bool origin_error(GError **error, const Origin *origin, CompileError code, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

#endif
