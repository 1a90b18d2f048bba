/* Prints a sub-model: its tables of operands and tasks. */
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

/* Returns the most that one task has. */
static guint print_operands(Entries *entries, const Submodel *submodel)
{
    Text *text = entries->text;
    guint most = 1;
    text_line(text, "static const Operand operands[] = {");
    for (guint i = 0; i < submodel->tasks->len; i++) {
        const Kernel *kernel = submodel_task(submodel, i);
        const GPtrArray *operands = kernel->operands;
        g_autoptr(GString) line = g_string_new("   ");
        for (guint j = 0; j < operands->len; j++)
            g_string_append_printf(line, " %s,",
                                   operand_entry(entries, operands->pdata[j], kernel->starts[j]));
        text_line(text, "%s", line->str);
        most = MAX(most, operands->len);
    }
    text_line(text, "    { 0 } };");
    return most;
}

static const GArray *task_symbols(const Sources *sources, const Submodel *submodel, guint task)
{
    const DimSet *symbols = sources->task_symbols->pdata[submodel->first_task + task];
    return symbols->dims;
}

static void print_symbols(Text *text, const Submodel *submodel, const Sources *sources)
{
    text_line(text, "static const int32_t symbols[] = {");
    for (guint i = 0; i < submodel->tasks->len; i++) {
        const GArray *symbols = task_symbols(sources, submodel, i);
        g_autoptr(GString) line = g_string_new("   ");
        for (guint j = 0; j < symbols->len; j++)
            g_string_append_printf(line, " %d,",
                                   dim_set_find(text->symbols, dim_list_at(symbols, j)));
        if (symbols->len > 0)
            text_line(text, "%s", line->str);
    }
    text_line(text, "    0 };");
}

static const char *is_parallel(Entries *entries, const Kernel *kernel)
{
    if (!kernel_may_be_parallel(kernel))
        return "false";
    if (dim_is_static(kernel->work))
        return "true";
    Text *text = entries->text;
    return formula_entry(entries, piece(text, "%s >= %" PRId64, c_dim(text, kernel->work),
                                        kernel->least_parallel_work));
}

static void print_tasks(Entries *entries, const Submodel *submodel, const Sources *sources)
{
    Text *text = entries->text;
    text_line(text, "static const Task tasks[] = {");
    for (guint i = 0, first_operand = 0, first_symbol = 0; i < submodel->tasks->len; i++) {
        const Kernel *kernel = submodel_task(submodel, i);
        /* One by one, since C gives arguments no order, and formulas are numbered as they come. */
        const char *units = dim_entry(entries, kernel_units(kernel));
        const char *parallel = is_parallel(entries, kernel);
        text_line(text, "    { %s, %s, %s, %s, %u, %u, %u, %u, %s },",
                  kernel_custom_task(kernel)
                      ? "0"
                      : (const char *)sources->task_kernels->pdata[submodel->first_task + i],
                  units, parallel, kernel_stage(kernel, 0)->is_cache_copy ? "true" : "false",
                  first_operand, kernel->operands->len, first_symbol,
                  task_group_end(submodel, i) - i, dim_entry(entries, kernel_steps(kernel)));
        first_operand += kernel->operands->len;
        first_symbol += task_symbols(sources, submodel, i)->len;
    }
    text_line(text, "    { 0 } };");
}

void print_submodel(Text *text, const Program *program, guint number, const Sources *sources)
{
    const Submodel *submodel = program_submodel(program, number);
    text_line(text, "\n/* %s %s */", comment_from(text, submodel->name),
              comment_from(text, submodel->variant));
    text_open(text, "STEPS Om2Outcome run_%u(const Om2Services *services, %sOm2Frame *frame)",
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
    Entries entries = entries_start(text);
    guint most_operands = print_operands(&entries, submodel);
    print_symbols(text, submodel, sources);
    print_tasks(&entries, submodel, sources);
    guint most_ports = submodel->dispatches ? print_schedule(&entries, submodel) : 0;
    entries_finish(&entries);
    text_line(text, "void *addresses[%u];", MAX(most_operands, most_ports));
    text_line(text, "const Tables tables = { tasks, operands, symbols, formulas, addresses, %u };",
              submodel->first_task);
    if (submodel->dispatches)
        text_line(text, "return run_schedule(services, frame, &tables, &schedule);");
    else
        text_line(text, "return run_tasks(services, frame, &tables, 0, %u);", submodel->tasks->len);
    text_close(text);
}
