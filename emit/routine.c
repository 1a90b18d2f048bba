/* Prints the stages that are calls of the routines in kernels/. */
#include "emit/printer.h"

static const char *routine_header(const Node *node)
{
    static const char *const headers[OP_COUNT] = {
        [IR_SUPPRESS] = "suppress",   [IR_FOREST] = "forest",   [IR_SORT] = "sort",
        [IR_ELIMINATE] = "eliminate", [IR_FOURIER] = "fourier",
    };
    return node->op == IR_TEXT ? text_routine_info(node->params.text.routine)->header
                               : headers[node->op];
}

void print_routine_definition(Text *text, const Stage *stage, const char *name)
{
    const Node *node = stage->anchor;
    Om2Type type = node->in[0]->type;
    Function function = node->params.function;
    const char *combine = function == FN_COPY ? "REPLACE"
                                              : piece(text, "%s_%s", om2_type_name(type),
                                                      function_info(function)->name);
    if (routine_header(node))
        text_line(text, "#include \"kernels/%s.h\"", routine_header(node));
    if (node->op == IR_SORT || node->op == IR_ELIMINATE)
        text_line(text, "DEFINE_%s(%s, %s)", node->op == IR_SORT ? "SORT" : "ELIMINATE", name,
                  c_type(type));
    if (node->op == IR_FOREST || node->op == IR_SCAN || node->op == IR_SCATTER)
        text_line(text, "DEFINE_%s(%s, %s, %s)",
                  node->op == IR_FOREST ? "FOREST"
                  : node->op == IR_SCAN ? "SCAN"
                                        : "SCATTER",
                  name, c_type(type), combine);
}

/* The result, and then the operands. */
static const char *routine_arguments(Printer *printer)
{
    const Stage *stage = printer->stage;
    const char *arguments = address(printer, stage->target->buffer, stage->target->offset);
    for (guint i = 0; i < stage->sources->len; i++) {
        const Access *source = stage->sources->pdata[i];
        arguments = piece(printer->text, "%s, %s", arguments,
                          address(printer, source->buffer, source->offset));
    }
    return arguments;
}

/* The stage's rows are the batch or, if there is none, parts of the result. */
static void print_scatter_call(Printer *printer, const char *name, const char *arguments)
{
    Text *text = printer->text;
    const Node *node = printer->stage->anchor;
    const Shape *shape = &node->out[0]->shape;
    int extra = shape->rank - 2;
    const char *n = c_dim(text, shape->dims[extra]);
    const char *ranges = extra ? piece(text, "rows, (Range){ 0, %s }", n)
                               : piece(text, "(Range){ 0, 1 }, share_of(rows, %s, %s)",
                                       c_dim(text, printer->stage->rows), n);
    printer->can_fault = true;
    text_line(text, "%s(%s, %s, (ScatterSizes){ %s, %s, %s, %s }, fault);", name, arguments, ranges,
              n, c_dim(text, shape->dims[extra + 1]), c_dim(text, node->in[1]->shape.dims[extra]),
              node->in[0]->shape.rank == 0 ? "true" : "false");
}

static void print_text_call(Printer *printer)
{
    Text *text = printer->text;
    const Stage *stage = printer->stage;
    const Node *node = stage->anchor;
    text_open(text, "const TextCall call = { %s, %s,",
              address(printer, stage->target->buffer, stage->target->offset),
              c_dim(text, node->params.text.width));
    for (int i = 0; i < node->input_count; i++) {
        const Access *source = stage->sources->pdata[i];
        text_line(text, "{ %s, %s },", address(printer, source->buffer, source->offset),
                  c_dim(text, shape_elements(&node->in[i]->shape)));
    }
    text->depth--;
    text_line(text, "} };");
    text_line(text, "for (int64_t row = rows.begin; row < rows.end; row++)");
    text_line(text, "    text_%s(&call, row);", text_routine_info(node->params.text.routine)->name);
}

void print_routine_call(Printer *printer, const char *name)
{
    Text *text = printer->text;
    const Node *node = printer->stage->anchor;
    const Shape *shape = &node->in[0]->shape;
    const Dim *sizes = node->out[0]->shape.dims;
    const char *arguments = routine_arguments(printer);
    int axis = node->params.axis;
    switch (node->op) {
    case IR_SUPPRESS:
        text_line(text, "suppress_boxes(%s, rows, %s, %s, %s);", arguments, c_dim(text, sizes[1]),
                  c_dim(text, sizes[2]), node->params.centred ? "true" : "false");
        break;
    case IR_FIND:
        text_line(text, "find_true(%s, %s, %s);", arguments, c_dim(text, shape->dims[0]),
                  c_dim(text, sizes[0]));
        break;
    case IR_ELIMINATE:
        text_line(text, "%s(%s, rows, %s);", name, arguments, c_dim(text, sizes[2]));
        break;
    case IR_FOURIER:
        text_line(text, "transform_rows(%s, rows, %s);", arguments, c_dim(text, shape->dims[1]));
        break;
    case IR_BITCAST:
        text_line(text, "__builtin_memcpy(%s, (%s) * sizeof(%s));", arguments,
                  c_dim(text, shape_elements(shape)), c_type(node->params.type));
        break;
    case IR_TEXT:
        print_text_call(printer);
        break;
    case IR_FOREST:
        text_line(text, "%s(%s, (ForestSizes){ %s, %s, %s, %s, %s }, rows.begin, rows.end);", name,
                  arguments, c_dim(text, shape->dims[1]), c_dim(text, node->in[2]->shape.dims[0]),
                  c_dim(text, node->in[3]->shape.dims[0]), c_dim(text, node->in[3]->shape.dims[1]),
                  c_dim(text, node->in[4]->shape.dims[0]));
        break;
    case IR_SCATTER:
        print_scatter_call(printer, name, arguments);
        break;
    default:
        text_line(text, "%s(%s, rows, %s, %s%s);", name, arguments, c_dim(text, sizes[axis]),
                  c_dim(text, shape_product(shape, axis + 1, shape->rank)),
                  node->op == IR_SCAN ? ""
                                      : piece(text, ", %s, %s", c_dim(text, printer->stage->wanted),
                                              node->params.descending ? "true" : "false"));
    }
}
