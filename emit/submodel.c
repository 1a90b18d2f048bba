/* Prints a sub-model: its tables of operands and tasks, which are constant unless sizes are open.
 */
#include "emit/custom.h"
#include "emit/root.h"

#include <inttypes.h>

static Dim kernel_units(const Kernel *kernel)
{
    return dim_mul(kernel->bands, kernel->blocks);
}

static Dim kernel_steps(const Kernel *kernel)
{
    return kernel->recurrence ? recurrence_steps(kernel->recurrence) : dim_of(1);
}

static bool has_constant_tables(const Submodel *submodel)
{
    bool constant = submodel->offsets->len == 0;
    for (guint i = 0; i < submodel->tasks->len; i++) {
        const Kernel *kernel = submodel_task(submodel, i);
        constant &= dim_is_static(kernel->work) && dim_is_static(kernel_units(kernel)) &&
                    dim_is_static(kernel_steps(kernel));
    }
    return constant;
}

/* Returns the most that one task has. */
static guint print_operands(Text *text, const Submodel *submodel, const char *storage)
{
    guint most = 1;
    text_line(text, "%s Operand operands[] = {", storage);
    for (guint i = 0; i < submodel->tasks->len; i++) {
        const GPtrArray *operands = submodel_task(submodel, i)->operands;
        g_autoptr(GString) line = g_string_new("   ");
        for (guint j = 0; j < operands->len; j++)
            g_string_append_printf(line, " %s,", c_operand(text, operands->pdata[j]));
        text_line(text, "%s", line->str);
        most = MAX(most, operands->len);
    }
    text_line(text, "    { 0 } };");
    return most;
}

static const char *is_parallel(Text *text, const Kernel *kernel)
{
    if (!kernel_may_be_parallel(kernel))
        return "false";
    return dim_is_static(kernel->work) ? "true"
                                       : piece(text, "%s >= %" PRId64, c_dim(text, kernel->work),
                                               kernel->least_parallel_work);
}

static void print_tasks(Text *text, const Submodel *submodel, const char *storage,
                        const GPtrArray *kernels)
{
    text_line(text, "%s Task tasks[] = {", storage);
    for (guint i = 0, first_operand = 0; i < submodel->tasks->len; i++) {
        const Kernel *kernel = submodel_task(submodel, i);
        text_line(text, "    { %s, %s, %s, %s, %u, %u, %u, %s },",
                  kernel_custom_task(kernel)
                      ? "0"
                      : (const char *)kernels->pdata[submodel->first_task + i],
                  c_dim(text, kernel_units(kernel)), is_parallel(text, kernel),
                  kernel_stage(kernel, 0)->is_cache_copy ? "true" : "false", first_operand,
                  kernel->operands->len, task_group_end(submodel, i) - i,
                  c_dim(text, kernel_steps(kernel)));
        first_operand += kernel->operands->len;
    }
    text_line(text, "    { 0 } };");
}

void print_submodel(Text *text, const Program *program, guint number, const GPtrArray *kernels)
{
    const Submodel *submodel = program_submodel(program, number);
    text_line(text, "\n/* %s %s */", comment_from(text, submodel->name),
              comment_from(text, submodel->variant));
    text_open(text, "static Om2Outcome run_%u(const Om2Services *services, %sOm2Frame *frame)",
              number, program->is_dynamic ? "" : "const ");
    if (program->is_dynamic) {
        text_line(text, "const int64_t *sizes = frame->sizes;");
        for (guint i = 0; i < submodel->offsets->len; i++) {
            const Definition *offset = &g_array_index(submodel->offsets, Definition, i);
            text_line(text, "const int64_t %s = %s;", c_dim(text, offset->symbol),
                      c_dim(text, offset->value));
        }
        text_line(text, "if (!services->workspace(services->owner, frame, %s, %s))",
                  c_dim(text, submodel->arena_bytes), c_dim(text, submodel->scratch_bytes));
        text_line(text, "    return (Om2Outcome){ OM2_FAULT_SERVICE, 0 };");
    }
    const char *storage = has_constant_tables(submodel) ? "static const" : "const";
    guint most_operands = print_operands(text, submodel, storage);
    print_tasks(text, submodel, storage, kernels);
    if (submodel->dispatches) {
        print_schedule(text, submodel, most_operands);
    } else {
        text_line(text, "void *addresses[%u];", most_operands);
        text_line(text, "return run_tasks(services, frame, tasks, %u, %u, operands, addresses);",
                  submodel->first_task, submodel->tasks->len);
    }
    text_close(text);
}
