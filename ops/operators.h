/* The operator table: what each operator accepts, and its meaning in primitives.
 *
 * A row lists inputs, outputs and attributes as words, each a name and then any of:
 *
 *   ?  *        optional; one or more
 *   :index      a class of element types (signature.c), in place of the row's one shared type
 *   :sequence   a sequence; :value is a tensor, a sequence or an optional
 *   [2] [3..5]  the ranks allowed
 *   @13.. @..9  the opsets that have it
 */
#ifndef OPS_OPERATORS_H
#define OPS_OPERATORS_H

#include "graph/builder.h"

enum { NEWEST_OPSET = 27 };

/* The types that ONNX allows in most sums of products. */
enum {
    WIDE_NUMBERS =
        FLOATS | TYPE_BIT(OM2_I32) | TYPE_BIT(OM2_I64) | TYPE_BIT(OM2_U32) | TYPE_BIT(OM2_U64),

};

typedef struct Call Call;

/* Returns the first output and stores any others in op->out. The node fits its row; all else is
 * for the lowering to check. After a failure the result is ignored. */
typedef Value *Lowering(Builder *b, const Call *op);

typedef struct OpDef {
    const char *name;
    int since; /* the first opset that has it */
    TypeSet types;
    const char *inputs;
    Lowering *lower;
    const char *attrs;
    const char *outputs; /* NULL for just one */
    Function function;   /* for a lowering that several rows share */
    bool keeps_halves;   /* otherwise f16 and bf16 arrive as f32, and results are rounded back */
} OpDef;

/* Each family's rows, ending with one that has no name. */

/* ai.onnx */
extern const OpDef activation_ops[], attention_ops[], cast_ops[], constant_ops[], control_ops[],
    conv_ops[], conv_transpose_ops[], deform_conv_ops[], determinant_ops[], einsum_ops[],
    elementwise_ops[], fourier_ops[], grid_sample_ops[], indexing_ops[], iteration_ops[],
    linear_attention_ops[], loss_ops[], matmul_ops[], ngram_ops[], normalization_ops[], pad_ops[],
    pool_ops[], quantize_ops[], random_ops[], recurrent_ops[], reduce_ops[], region_ops[],
    reshape_ops[], resize_ops[], selection_ops[], sequence_ops[], sequence_split_ops[],
    signal_ops[], slice_ops[], split_ops[], text_ops[], unpool_ops[];
/* ai.onnx.ml */
extern const OpDef feature_ops[], label_ops[], linear_model_ops[], svm_ops[], tree_ensemble_ops[];
/* ai.onnx.preview */
extern const OpDef preview_attention_ops[];
/* ai.onnx.preview.training */
extern const OpDef gradient_ops[], optimizer_ops[];
/* com.microsoft */
extern const OpDef distance_ops[], fused_attention_ops[], fused_layer_ops[], fused_product_ops[],
    grouped_attention_ops[], murmur_ops[], packed_weight_ops[], quantized_layer_ops[],
    quantized_recurrent_ops[], tokenizer_ops[];

typedef struct Domain {
    const char *name; /* "" for ONNX's own */
    int newest_opset;
    const OpDef *const *families; /* ends with NULL */
} Domain;

/* Ends with one that has no name. */
extern const Domain operator_domains[];

/* These two give NULL for what is not built in. */
const Domain *domain_find(const char *name);
const OpDef *operator_find(const char *domain, const char *name);
/* Every OpDef of a built-in domain, sorted by name. The caller frees the array. */
GPtrArray *operator_list(const char *domain);

/* The If nodes of which only one branch can be compiled. When lowering fails after such a guess,
 * it starts again with the other branch. */
typedef struct Guesses {
    GHashTable *reversed; /* a set of Node */
    const Node *latest;   /* of the others */
} Guesses;

enum { MAX_REVERSED_GUESSES = 32 };

/* The walk's state in one graph being built, through which an operator lowers its subgraphs. */
typedef struct Inliner Inliner;
struct Inliner {
    /* Lowers the nodes of `graph` into b's, and stores its outputs. */
    void (*inline_graph)(Builder *b, Inliner *self, const Graph *graph, Value *const *inputs,
                         Value **outputs);
    GHashTable *lowered; /* source Value to new Value; ids would clash among subgraphs */
    Value *turn;         /* an i64 scalar that tells the enclosing loops' turns apart, or NULL */
    Guesses *guesses;
};

/* Checks `node` against its row and lowers it. `in` holds its lowered inputs, and `out` has room
 * for its outputs. A failure stays in the builder. */
void operator_lower(Builder *b, const Node *node, Value *const *in, Value **out, Inliner *inliner);

#endif
