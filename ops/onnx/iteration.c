/* Loop and Scan. */
#include "ops/compose.h"
#include "ops/loop.h"
#include "ops/sizes.h"

#include <inttypes.h>

/* A body may declare its counter and its condition as vectors of one element. */
static Value *as_declared(Builder *b, Value *scalar, const Value *input)
{
    return align_at(b, scalar, 0, MAX(input->shape.rank, 0));
}

static void loop_turn(Body *body, Turn *turn, const void *context)
{
    const Call *op = &body->op;
    const Graph *graph = context;
    Builder *b = op->b;
    Value **in = op_new(op, Value *, graph->inputs->len);
    Value **out = op_new(op, Value *, graph->outputs->len);
    in[0] = as_declared(b, turn->number, graph_input(graph, 0));
    in[1] = as_declared(b, ir_scalar(b, OM2_BOOL, 1), graph_input(graph, 1));
    for (guint i = 2; i < graph->inputs->len; i++)
        in[i] = turn->carried[i - 2];
    op_inline(op, graph, in, out);
    if (b->error)
        return;
    if (out[0]->kind != VALUE_TENSOR || out[0]->type != OM2_BOOL)
        op_invalid(op, "the body's first output is its condition, so it must be a bool");
    turn->continues = ir_reshape(b, out[0], &(Shape){ 0 });
    for (guint i = 1; i < graph->outputs->len; i++)
        turn->results[i - 1] = out[i];
}

/* Checks that the node takes `carried` values, from input `first` on, and gives them back. */
static bool require_carried(const Call *op, int first, int carried)
{
    for (int i = first; i < op->input_count; i++) {
        if (!op->in[i])
            op_invalid(op, "input %d is missing", i);
    }
    if (op->output_count < carried)
        op_invalid(op, "carries %d values, but has only %d outputs", carried, op->output_count);
    return !op->b->error;
}

static Value *lower_loop(Builder *b, const Call *op)
{
    Loop loop = { .carried = MAX(op->input_count - 2, 0),
                  .initial = op->in + 2,
                  .turn = loop_turn };
    require_carried(op, 2, loop.carried);
    loop.stacked = op->output_count - loop.carried;
    loop.limit = op->in[0] ? ir_cast(b, op_scalar_input(op, 0), OM2_I64) : NULL;
    loop.condition = op_scalar_input(op, 1);
    loop.context = op_subgraph(op, "body", 2 + loop.carried, 1 + op->output_count);
    op_loop(op, &loop, op->out);
    return op->out[0];
}

typedef struct Scan {
    const Graph *graph;
    int states, inputs, outputs; /* the last two count only what is scanned */
    Value **in;                  /* the states, and then the scanned inputs */
} Scan;

/* Item `position` of a list with one for each scanned input or output. 0 if there is no list. */
static int64_t scan_option(const Call *op, const char *name, int position, int count)
{
    DimList list = op_dims(op, name);
    bool given = list.count > 0 && op_require_count(op, name, list.count, count);
    return given ? dim_value(list.items[position]) : 0;
}

static bool is_reversed(const Call *op, const char *name, int position, int count)
{
    int64_t direction = scan_option(op, name, position, count);
    if (direction != 0 && direction != 1)
        op_invalid(op, "%s holds %" PRId64 ", but its values must be 0 or 1", name, direction);
    return direction != 0;
}

static void scan_turn(Body *body, Turn *turn, const void *context)
{
    const Scan *scan = context;
    Value **in = op_new(&body->op, Value *, scan->states + scan->inputs);
    for (int i = 0; i < scan->states + scan->inputs; i++)
        in[i] = i < scan->states
                    ? turn->carried[i]
                    : ir_gather(body->op.b, body_pass(body, scan->in[i]), turn->number, 0);
    op_inline(&body->op, scan->graph, in, turn->results);
}

/* Replaces the scanned inputs by views that run forward along axis 0. */
static bool run_scan(const Call *op, const Scan *scan, Value **results)
{
    Builder *b = op->b;
    Value **scanned = scan->in + scan->states;
    const char *directions = op->opset < 9 ? "directions" : "scan_input_directions";
    for (int i = 0; i < scan->inputs; i++) {
        int64_t axis = scan_option(op, "scan_input_axes", i, scan->inputs);
        scanned[i] = move_axis(b, scanned[i], op_wrap_axis(op, axis, scanned[i]->shape.rank), 0);
        if (is_reversed(op, directions, i, scan->inputs))
            scanned[i] = reverse_axis(b, scanned[i], 0);
        if (!ir_guard_equal(b, size_of(scanned[i], 0), size_of(scanned[0], 0),
                            "the scanned inputs must have one length"))
            op_mismatch(op, "the scanned inputs differ in length");
    }
    Loop loop = { ir_dim(b, size_of(scanned[0], 0)),
                  NULL,
                  scan->states,
                  scan->outputs,
                  scan->in,
                  scan_turn,
                  scan };
    if (!op_loop(op, &loop, results))
        return false;
    for (int i = 0; i < scan->outputs; i++) {
        Value **stack = &results[scan->states + i];
        if (is_reversed(op, "scan_output_directions", i, scan->outputs))
            *stack = reverse_axis(b, *stack, 0);
        int64_t axis = scan_option(op, "scan_output_axes", i, scan->outputs);
        *stack = move_axis(b, *stack, 0, op_wrap_axis(op, axis, (*stack)->shape.rank));
    }
    return !b->error;
}

/* In opset 8 everything has a batch axis first, and each entry may have a length of its own. */
static void scan_batch_entry(Body *body, Turn *turn, const void *context)
{
    const Call *op = &body->op;
    Builder *b = op->b;
    const Scan *whole = context;
    Scan scan = *whole;
    Dim full = size_of(whole->in[scan.states], 1), length = full, zero = dim_of(0);
    if (op->in[0]) {
        Value *own = ir_gather(b, body_pass(body, op->in[0]), turn->number, 0);
        length = ir_measure(b, ir_cast(b, own, OM2_I64), ANY_SIZE);
    }
    scan.in = op_new(op, Value *, scan.states + scan.inputs);
    for (int i = 0; i < scan.states + scan.inputs; i++) {
        scan.in[i] = ir_gather(b, body_pass(body, whole->in[i]), turn->number, 0);
        if (i >= scan.states)
            scan.in[i] = slice_of(b, scan.in[i], 0, zero, length);
    }
    if (!run_scan(op, &scan, turn->results))
        return;
    for (int i = scan.states; i < scan.states + scan.outputs; i++) {
        Value *stack = turn->results[i];
        turn->results[i] = ir_pad(b, stack, like(b, stack, 0), 0, zero, dim_sub(full, length));
    }
}

static Value *lower_scan(Builder *b, const Call *op)
{
    int first = op->opset < 9, count = op->input_count - first;
    int64_t scanned = op_count(op, "num_scan_inputs", 0);
    if (scanned > count)
        return op_invalid(op, "num_scan_inputs is %" PRId64 ", but there are only %d", scanned,
                          count);
    Scan scan = { .states = count - (int)scanned, .inputs = (int)scanned, .in = op->in + first };
    require_carried(op, first, scan.states);
    scan.outputs = op->output_count - scan.states;
    scan.graph = op_subgraph(op, "body", count, op->output_count);
    if (b->error)
        return NULL;
    if (op->opset >= 9) {
        run_scan(op, &scan, op->out);
    } else {
        Loop batch = { ir_dim(b, size_of(scan.in[0], 0)), .stacked = op->output_count,
                       .turn = scan_batch_entry, .context = &scan };
        op_loop(op, &batch, op->out);
    }
    return op->out[0];
}

const OpDef iteration_ops[] = {
    { "Loop", 1, ALL_TYPES, "M?:index cond?:bool v_initial?*:value", lower_loop, "body",
      "v_final_and_scan_outputs*", .keeps_halves = true },
    { "Scan", 8, ALL_TYPES, "sequence_lens?:index[1]@..8 initial_state_and_scan_inputs*:any",
      lower_scan,
      "body num_scan_inputs directions?@..8 scan_input_axes?@9.. scan_input_directions?@9.. "
      "scan_output_axes?@9.. scan_output_directions?@9..",
      "final_state_and_scan_outputs*", .keeps_halves = true },
    { 0 },
};
