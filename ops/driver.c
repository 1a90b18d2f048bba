/* What happens around every lowering: checking the node against its row, computing half-precision
 * operators in f32, and completing error messages. */
#include "ops/air/air.h"
#include "ops/text/strings.h"

#include <inttypes.h>

enum { MAX_INPUTS_SHOWN = 9 };

static void check_opset(const Call *op)
{
    int newest = domain_find(op->node->domain)->newest_opset;
    if (op->opset > newest)
        op_unsupported(op,
                       "opset %d is not supported\n"
                       "  hint: export the model with opset %d or earlier",
                       op->opset, newest);
    else if (op->opset < op->def->since)
        op_invalid(op,
                   "opset %d does not have this operator\n"
                   "  hint: export the model with opset %d or later",
                   op->opset, op->def->since);
}

/* AIR's operators have no versions. */
static const char *in_opset(const Call *op)
{
    return node_is_air(op->node) ? "" : op_keep(op, g_strdup_printf(" in opset %d", op->opset));
}

static void check_count(const Call *op, const char *noun, const Signature *signature, int count,
                        Value *const *values)
{
    for (int i = 0; i < MAX(count, signature->count); i++) {
        const Parameter *parameter = signature_at(signature, i);
        bool present = i < count && values[i];
        /* Nothing obliges a model to name an output that it does not use. */
        bool excused = values == op->node->out && i < count;
        if (present && !parameter)
            op_invalid(op, "has %d %ss, but takes at most %d%s", count, noun, signature->count,
                       in_opset(op));
        else if (!present && parameter && !parameter->optional && !excused)
            op_invalid(op, "%s %d (%s) is missing", noun, i, parameter->name);
    }
}

static void refuse_attribute(const Call *op, const Signature *all, const char *name)
{
    int position = signature_find(all, name);
    GString *hint = g_string_new(NULL);
    if (signature_find(&op->inputs, name) >= 0) {
        g_string_append(hint,
                        node_is_air(op->node) ? "it is an input" : "in this opset it is an input");
    } else if (position >= 0) {
        Interval opsets = all->items[position].opsets;
        g_string_printf(hint, "it belongs to opsets %" PRId64 " to %" PRId64, MAX(opsets.low, 1),
                        MIN(opsets.high, domain_find(op->node->domain)->newest_opset));
    } else {
        Signature known = signature_in_opset(all, op->opset);
        g_string_append(hint, known.count ? "its attributes are" : "it takes no attributes");
        for (int i = 0; i < known.count; i++)
            g_string_append_printf(hint, "%s %s", i ? "," : "", known.items[i].name);
    }
    op_invalid(op, "%s has no attribute %s%s\n  hint: %s", op->def->name, op_quote(op, name),
               in_opset(op), hint->str);
    g_string_free(hint, true);
}

/* Until opset 6, many operators could say which inputs they may overwrite. */
static bool is_inert(const Call *op, const Attr *attr)
{
    return air_attr_is_inert(op->node, attr) ||
           (op->opset < 6 && g_str_equal(attr->name, "consumed_inputs"));
}

static void check_attributes(const Call *op)
{
    Signature all = signature_parse(op->def->attrs);
    Signature known = signature_in_opset(&all, op->opset);
    const GPtrArray *attrs = op->node->attrs;
    for (guint i = 0; i < attrs->len && !op->b->error; i++) {
        const Attr *attr = attrs->pdata[i];
        if (signature_find(&known, attr->name) < 0 && !is_inert(op, attr))
            refuse_attribute(op, &all, attr->name);
        else if (attrs_find(attrs, attr->name) != attr)
            op_invalid(op, "attribute %s is given twice", attr->name);
    }
    for (int i = 0; i < known.count; i++) {
        if (!known.items[i].optional && !attrs_find(attrs, known.items[i].name))
            op_invalid(op, "attribute %s is missing", known.items[i].name);
    }
}

static void check_rank(const Call *op, int position, Interval ranks)
{
    int rank = op->in[position]->shape.rank;
    if (interval_holds(ranks, rank))
        return;
    const char *bound = ranks.low == ranks.high ? "" : rank < ranks.low ? "at least " : "at most ";
    op_mismatch(op, "input %s has rank %d, but must have rank %s%" PRId64,
                op_input_text(op, position), rank, bound, CLAMP(rank, ranks.low, ranks.high));
}

static const char *const kind_names[] = {
    [VALUE_TENSOR] = "a tensor", [VALUE_SEQUENCE] = "a sequence", [VALUE_OPTIONAL] = "an optional"
};

static void check_kind(const Call *op, int position, const Parameter *parameter)
{
    ValueKind kind = op->in[position]->kind;
    ValueKind wanted = parameter->takes_sequence ? VALUE_SEQUENCE : VALUE_TENSOR;
    if (kind != wanted && !parameter->takes_any_kind)
        op_invalid(op, "input %s is %s, but must be %s", op_input_text(op, position),
                   kind_names[kind], kind_names[wanted]);
}

/* Also finds the shared type. */
static void check_inputs(Call *op)
{
    int first_shared = -1;
    for (int i = 0; i < op->input_count; i++) {
        if (!op->in[i])
            continue;
        const Parameter *parameter = signature_at(&op->inputs, i);
        check_kind(op, i, parameter);
        if (op->in[i]->kind != VALUE_TENSOR && !holds_strings(op->in[i]))
            continue;
        TypeSet allowed = parameter->types ? parameter->types : op->def->types;
        Om2Type type = op->in[i]->type;
        if (!type_in(type, allowed))
            op_unsupported(
                op, "input %s has type %s, which is not supported here\n  hint: use one of %s",
                op_input_text(op, i), om2_type_name(type), type_set_text(allowed));
        check_rank(op, i, parameter->ranks);
        if (parameter->types)
            continue;
        if (first_shared < 0) {
            first_shared = i;
            op->type = type;
        } else if (type != op->type) {
            op_mismatch(op,
                        "input %s is %s, but %s is %s\n  hint: insert a Cast, so that they agree",
                        op_input_text(op, first_shared), om2_type_name(op->type),
                        op_input_text(op, i), om2_type_name(type));
        }
    }
}

static void run_lowering(const Call *op, const Signature *outputs)
{
    Builder *b = op->b;
    enum { STORED = HALF_FLOATS | SMALL_TYPES };
    bool widens = !op->def->keeps_halves;
    for (int i = 0; widens && i < op->input_count; i++) {
        if (op->in[i] && type_in(op->in[i]->type, STORED))
            op->in[i] = ir_cast(b, op->in[i], OM2_F32);
    }
    if (b->error)
        return;
    op->out[0] = op->def->lower(b, op);
    for (int i = 0; widens && type_in(op->type, STORED) && i < op->output_count; i++) {
        if (!b->error && op_wants(op, i) && op->out[i]->type == OM2_F32 &&
            !signature_at(outputs, i)->types)
            op->out[i] = ir_cast(b, op->out[i], op->type);
    }
}

static const char *usual_hint(const Call *op)
{
    switch (op->b->error->code) {
    case COMPILE_ERROR_SHAPE:
        return "check the shapes of the model's inputs (--input_shape) and of this node's";
    case COMPILE_ERROR_UNSUPPORTED:
        return "export the model so that it does not need this";
    default:
        return op_keep(op, g_strdup_printf("correct the node to fit %s's %s%s, or "
                                           "export the model again",
                                           node_is_air(op->node) ? "AIR" : "ONNX", op->def->name,
                                           in_opset(op)));
    }
}

/* Adds the inputs as the model has them, whatever layout the failing primitive saw. */
static void complete_message(const Call *op)
{
    Value *const *in = op->given;
    GError *error = op->b->error;
    const char *hint = strstr(error->message, "\n  hint: ");
    GString *text = g_string_new_len(error->message, hint ? hint - error->message : -1);
    int shown = 0;
    for (int i = 0; i < op->input_count && shown <= MAX_INPUTS_SHOWN; i++) {
        if (!in[i])
            continue;
        g_string_append(text, shown++ ? ", " : "\n  inputs: ");
        if (shown > MAX_INPUTS_SHOWN)
            g_string_append(text, "...");
        else if (in[i]->kind != VALUE_TENSOR)
            g_string_append_printf(text, "%s (%s)", op_quote(op, op->node->in[i]->name),
                                   kind_names[in[i]->kind]);
        else
            g_string_append_printf(text, "%s %s%s", op_quote(op, op->node->in[i]->name),
                                   om2_type_name(in[i]->type), op_shape_text(op, &in[i]->shape));
    }
    if (hint)
        g_string_append(text, hint);
    else
        g_string_append_printf(text, "\n  hint: %s", usual_hint(op));
    g_free(error->message);
    error->message = g_string_free(text, false);
}

static Signature signature_of(const char *text, int opset)
{
    Signature all = signature_parse(text);
    return signature_in_opset(&all, opset);
}

void operator_lower(Builder *b, const Node *node, Value *const *in, Value **out, Inliner *inliner)
{
    if (node_is_air(node) && air_lower_by_names(b, node, in, out, inliner))
        return;
    g_autoptr(GPtrArray) scratch = g_ptr_array_new_with_free_func(g_free);
    const OpDef *def = operator_find(node->domain, node->origin.op_type);
    Call op = {
        .b = b,
        .def = def,
        .node = node,
        .opset = node->opset,
        .input_count = node->input_count,
        .output_count = node->output_count,
        .given = in,
        .inputs = signature_of(def->inputs, node->opset),
        .inliner = inliner,
        .scratch = scratch,
    };
    op.in = op_new(&op, Value *, op.input_count + MAX_PARAMETERS);
    op.out = op_new(&op, Value *, op.output_count + MAX_PARAMETERS);
    for (int i = 0; i < op.input_count; i++)
        op.in[i] = in[i];
    Signature outputs = signature_of(def->outputs ? def->outputs : "Y", op.opset);

    check_opset(&op);
    check_attributes(&op);
    check_count(&op, "input", &op.inputs, op.input_count, node->in);
    check_count(&op, "output", &outputs, op.output_count, node->out);
    Value *words = b->error ? NULL : strings_unwrap_inputs(&op);
    if (!b->error)
        check_inputs(&op);
    if (!b->error)
        run_lowering(&op, &outputs);
    if (!b->error && words)
        strings_wrap_outputs(&op, words);

    /* A node of an inlined subgraph has completed its own message. */
    if (b->error && b->origin.name == node->origin.name &&
        b->origin.op_type == node->origin.op_type)
        complete_message(&op);
    for (int i = 0; i < op.output_count; i++)
        out[i] = op.out[i];
}
