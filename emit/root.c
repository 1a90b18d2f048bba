/* A dynamic model's steps are plain C, one function for each variant. */
#include "emit/root.h"

#include "emit/custom.h"

#include <inttypes.h>

static void print_steps(Text *text, const Program *program, const GPtrArray *steps);

static const char *c_shape(Text *text, const Shape *shape)
{
    const char *sizes = shape->rank > 0 ? c_dim(text, shape->dims[0]) : "0";
    for (int axis = 1; axis < shape->rank; axis++)
        sizes = piece(text, "%s, %s", sizes, c_dim(text, shape->dims[axis]));
    return piece(text, "(const int64_t[]){ %s }", sizes);
}

static void fail_unless(Text *text, const char *condition, const char *fault, int number)
{
    text_line(text, "if (!%s)", condition);
    text_line(text, "    return (Om2Outcome){ %s, %d };", fault, number);
}

static void call_service(Text *text, const char *call)
{
    fail_unless(text, call, "OM2_FAULT_SERVICE", 0);
}

static void print_guard(Text *text, const Program *program, const Step *step, const char *condition)
{
    const Guard *guard = &g_array_index(program->guards, Guard, step->number);
    text_line(text, "/* %s: %s. */", comment_from(text, guard->origin.name),
              comment_from(text, guard->reason));
    fail_unless(text, condition ? condition : c_is_zero(text, guard->zero),
                guard->is_assumption ? "FAULT_ASSUMPTION" : "OM2_FAULT_GUARD", step->number);
}

static void print_shapes(Text *text, const Program *program, const GArray *shapes)
{
    text_open(text, "if (frame->shapes_only)");
    for (guint i = 0; i < shapes->len; i++) {
        call_service(text, piece(text, "cell_output(cells, %u, %u, %s, &unused_room)",
                                 program->inputs->len + i, i,
                                 c_shape(text, &g_array_index(shapes, Shape, i))));
    }
    text_line(text, "return outcome;");
    text_close(text);
}

static void print_assignment(Text *text, const GArray *definitions)
{
    if (definitions->len == 1) {
        const Definition *only = &g_array_index(definitions, Definition, 0);
        text_line(text, "%s = %s;", c_dim(text, only->symbol), c_dim(text, only->value));
    }
    if (definitions->len <= 1)
        return;
    text_line(text, "{");
    text->depth++;
    for (guint i = 0; i < definitions->len; i++)
        text_line(text, "const int64_t next%u = %s;", i,
                  c_dim(text, g_array_index(definitions, Definition, i).value));
    for (guint i = 0; i < definitions->len; i++)
        text_line(text, "%s = next%u;",
                  c_dim(text, g_array_index(definitions, Definition, i).symbol), i);
    text_close(text);
}

static void print_blocks(Text *text, const Program *program, const Step *step)
{
    text_open(text, "%s (cell_is_true(cells, %d))", step->kind == STEP_IF ? "if" : "while",
              step->cell);
    /* A body may have no task to notice it. */
    if (step->kind == STEP_WHILE) {
        text_line(text, "if (is_cancelled(cells->services))");
        text_line(text, "    return (Om2Outcome){ OM2_FAULT_CANCELLED, 0 };");
    }
    print_steps(text, program, step->blocks[0]);
    if (step->blocks[1]) {
        text->depth--;
        text_open(text, "} else");
        print_steps(text, program, step->blocks[1]);
    }
    text_close(text);
}

static void print_step(Text *text, const Program *program, const Step *step)
{
    guint number = 0;
    switch (step->kind) {
    case STEP_GUARD:
        print_guard(text, program, step, NULL);
        break;
    case STEP_LIMIT:
        print_guard(
            text, program, step,
            piece(text, "shape_fits(%s, %d)", c_shape(text, &step->shape), step->shape.rank));
        break;
    case STEP_MEASURE:
        print_guard(text, program, step,
                    piece(text, "cell_measure(cells, %d, &%s, %" PRId64 ", %" PRId64 ")",
                          step->cell, c_dim(text, step->symbol),
                          MAX(dim_range(step->symbol).low, -INT64_MAX),
                          dim_range(step->symbol).high));
        break;
    case STEP_SHAPES:
        print_shapes(text, program, step->shapes);
        break;
    case STEP_RESERVE:
        call_service(text, piece(text, "cell_reserve(cells, %d, %s, 0)", step->cell,
                                 c_dim(text, step->bytes)));
        break;
    case STEP_INHERIT:
        call_service(text, piece(text, "cell_inherit(cells, %d, %d, %s, %d)", step->cell,
                                 step->source, c_dim(text, step->bytes), step->number));
        break;
    case STEP_OUTPUT:
        call_service(
            text, piece(text, "cell_output(cells, %d, %d, %s, &%s)", step->cell, step->number,
                        c_shape(text, &step->shape),
                        dim_is_static(step->symbol) ? "unused_room" : c_dim(text, step->symbol)));
        break;
    case STEP_APPEND:
        call_service(text,
                     piece(text, "cell_append(cells, %d, %d, %s, %s)", step->cell, step->source,
                           c_dim(text, step->symbol), c_dim(text, step->bytes)));
        break;
    case STEP_RUN:
        g_ptr_array_find(program->submodels, step->submodel, &number);
        text_line(text, "if ((outcome = run_%u(cells->services, frame)).fault != OM2_FAULT_NONE)",
                  number);
        text_line(text, "    return outcome;");
        break;
    case STEP_ASSIGN:
        print_assignment(text, step->definitions);
        break;
    case STEP_ALIAS:
        text_line(text, "cell_alias(cells, %d, %d);", step->cell, step->source);
        break;
    case STEP_MOVE:
        text_line(text, "cell_move(cells, %d, %d);", step->cell, step->source);
        break;
    case STEP_SWAP:
        text_line(text, "cell_swap(cells, %d, %d);", step->cell, step->source);
        break;
    case STEP_IF:
    case STEP_WHILE:
        print_blocks(text, program, step);
        break;
    }
}

static void print_steps(Text *text, const Program *program, const GPtrArray *steps)
{
    for (guint i = 0; i < steps->len; i++)
        print_step(text, program, steps->pdata[i]);
}

static void print_variant(Text *text, const Program *program, guint number)
{
    text_line(text, "%s", "");
    text_open(text, "STEPS Om2Outcome variant_%u(const Cells *cells, Om2Frame *frame)", number);
    text_line(text, "int64_t *sizes = frame->sizes, unused_room;");
    text_line(text, "Om2Outcome outcome = { OM2_FAULT_NONE, 0 };");
    print_steps(text, program, program->variants->pdata[number]);
    text_line(text, "return outcome;");
    text_close(text);
}

static void print_dispatch(Text *text, const Program *program)
{
    text_line(text, "void *data[%d];", program->cell_count + 1);
    text_line(text, "int32_t slots[%d];", program->cell_count + 1);
    text_line(text, "int64_t rooms[%d];", program->cell_count + 1);
    text_line(text, "const Cells cells = { services, data, slots, rooms };");
    text_line(text, "Om2Frame own = *frame;");
    text_line(text, "start_cells(&cells, %d, &own, %u);", program->cell_count,
              program->inputs->len);
    text_line(text, "Om2Outcome outcome = variant_0(&cells, &own);");
    for (guint i = 1; i < program->variants->len; i++) {
        text_line(text, "if (outcome.fault == FAULT_ASSUMPTION)");
        text_line(text, "    outcome = variant_%u(&cells, &own);", i);
    }
    text_line(text, "if (outcome.fault == FAULT_ASSUMPTION)");
    text_line(text, "    outcome.fault = OM2_FAULT_GUARD;");
    text_line(text, "return outcome;");
}

static guint count_steps(const GPtrArray *steps)
{
    guint count = 0;
    for (guint i = 0; steps && i < steps->len; i++) {
        const Step *step = steps->pdata[i];
        count += 1 + count_steps(step->blocks[0]) + count_steps(step->blocks[1]);
    }
    return count;
}

static bool has_many_steps(const Program *program)
{
    enum { MANY_STEPS = 128 };
    guint count = 0;
    for (guint i = 0; i < program->variants->len && program->is_dynamic; i++)
        count += count_steps(program->variants->pdata[i]);
    return count > MANY_STEPS;
}

void print_root(Text *text, const Program *program, const Sources *sources)
{
    const GPtrArray *kernels = sources->task_kernels;
    g_autoptr(GHashTable) declared = g_hash_table_new(NULL, NULL);
    text_line(text, "%s", "");
    for (guint i = 0; i < kernels->len; i++) {
        if (!g_str_equal(kernels->pdata[i], CUSTOM_KERNEL_NAME) &&
            g_hash_table_add(declared, kernels->pdata[i]))
            text_line(text, "Om2Work %s;", (const char *)kernels->pdata[i]);
    }
    if (program->custom_tasks->len > 0)
        print_custom_nodes(text, program);
    text_line(text, "\n#define STEPS static%s", has_many_steps(program) ? " UNOPTIMISED" : "");
    for (guint i = 0; i < program->submodels->len; i++)
        print_submodel(text, program, i, sources);
    for (guint i = 0; i < program->variants->len && program->is_dynamic; i++)
        print_variant(text, program, i);

    text_line(text, "\n__attribute__((visibility(\"default\")))");
    text_open(text,
              "Om2Outcome " OM2_ENTRY_NAME "(const Om2Services *services, const Om2Frame *frame)");
    if (program->is_dynamic)
        print_dispatch(text, program);
    else
        text_line(text, "return run_0(services, frame);");
    text_close(text);
}
