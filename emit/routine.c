/* Prints the stages that are calls into kernels/routines.h. */
#include "emit/printer.h"

void print_routine_definition(Text *text, const Stage *stage, const char *name)
{
    const Node *node = stage->anchor;
    Om2Type type = node->in[0]->type;
    Function function = node->params.function;
    const char *combine = function == FN_COPY ? "REPLACE"
                                              : piece(text, "%s_%s", om2_type_name(type),
                                                      function_info(function)->name);
    if (node->op == IR_SUPPRESS)
        return;
    if (node->op == IR_FOREST) {
        text_line(text, "#include \"kernels/forest.h\"");
        text_line(text, "DEFINE_FOREST(%s, %s, %s)", name, c_type(type), combine);
        return;
    }
    if (node->op == IR_BITCAST)
        return;
    if (node->op == IR_PRINT || node->op == IR_PARSE)
        text_line(text, "#include \"kernels/numerals.h\"");
    else if (node->op == IR_SORT)
        text_line(text, "#include \"kernels/sort.h\"\nDEFINE_SORT(%s, %s)", name, c_type(type));
    else
        text_line(text, "DEFINE_%s(%s, %s, %s)", node->op == IR_SCAN ? "SCAN" : "SCATTER", name,
                  c_type(type), combine);
}

void print_routine_call(Printer *printer, const char *name)
{
    Text *text = printer->text;
    const Stage *stage = printer->stage;
    const Node *node = stage->anchor;
    const Shape *shape = &node->in[0]->shape;

    const char *arguments = address(printer, stage->target->buffer, stage->target->offset);
    for (guint i = 0; i < stage->sources->len; i++) {
        const Access *source = stage->sources->pdata[i];
        arguments =
            piece(text, "%s, %s", arguments, address(printer, source->buffer, source->offset));
    }
    if (node->op == IR_SUPPRESS) {
        const Dim *sizes = node->out[0]->shape.dims;
        text_line(text, "suppress_boxes(%s, rows, %s, %s);", arguments, c_dim(text, sizes[1]),
                  c_dim(text, sizes[2]));
        return;
    }
    if (node->op == IR_BITCAST) {
        text_line(text, "__builtin_memcpy(%s, (%s) * sizeof(%s));", arguments,
                  c_dim(text, shape_elements(shape)), c_type(node->params.type));
        return;
    }
    if (node->op == IR_PRINT) {
        text_line(text, "print_all_%s(%s, %s);", c_type(node->in[0]->type), arguments,
                  c_dim(text, shape->dims[0]));
        return;
    }
    if (node->op == IR_PARSE) {
        text_line(text, "parse_all_%s(%s, %s, %s);", c_type(node->params.type), arguments,
                  c_dim(text, shape->dims[0]), c_dim(text, shape->dims[1]));
        return;
    }
    if (node->op == IR_FOREST) {
        const Dim *scores = node->in[3]->shape.dims;
        text_line(text, "%s(%s, (ForestSizes){ %s, %s, %s, %s, %s }, rows.begin, rows.end);", name,
                  arguments, c_dim(text, shape->dims[1]), c_dim(text, node->in[2]->shape.dims[0]),
                  c_dim(text, scores[0]), c_dim(text, scores[1]),
                  c_dim(text, node->in[4]->shape.dims[0]));
        return;
    }
    if (node->op == IR_SCATTER) {
        printer->can_fault = true;
        text_line(text, "%s(%s, %s, %s, %s, fault);", name, arguments, c_dim(text, shape->dims[0]),
                  c_dim(text, shape->dims[1]), c_dim(text, shape_elements(&node->in[1]->shape)));
        return;
    }
    int axis = node->params.axis;
    const char *order = node->op != IR_SORT ? ""
                                            : piece(text, ", %s, %s", c_dim(text, stage->wanted),
                                                    node->params.descending ? "true" : "false");
    text_line(text, "%s(%s, rows, %s, %s%s);", name, arguments, c_dim(text, shape->dims[axis]),
              c_dim(text, shape_product(shape, axis + 1, shape->rank)), order);
}
