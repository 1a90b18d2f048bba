/* Prints the tables of kernels/custom.h, from which a sub-model with custom tasks runs. */
#include "emit/custom.h"

/* The three tables of a schedule, as they grow. */
typedef struct ScheduleText {
    GString *dispatches, *operands, *sizes;
    guint operand_count, size_count;
    bool has_static_sizes;
} ScheduleText;

static void add_ports(Entries *entries, const CustomTask *task, ScheduleText *tables)
{
    for (guint i = 0; i < task->ports->len; i++, tables->operand_count++) {
        const Access *access = task->ports->pdata[i];
        const Value *value = port_value(task, i);
        if (!value) {
            g_string_append(tables->operands, "        { SPACE_WEIGHTS, 0, 0 },\n");
            continue;
        }
        g_string_append_printf(tables->operands, "        %s,\n",
                               operand_entry(entries, access->buffer, access->offset));
        for (int axis = 0; axis < value->shape.rank; axis++, tables->size_count++)
            g_string_append_printf(tables->sizes, "%s, ",
                                   c_dim(entries->text, value->shape.dims[axis]));
        tables->has_static_sizes &= shape_is_static(&value->shape);
    }
}

guint print_schedule(Entries *entries, const Submodel *submodel)
{
    Text *text = entries->text;
    static const char *const kinds[] = { "DISPATCH_KERNELS", "DISPATCH_CUSTOM", "DISPATCH_JOIN" };
    g_autoptr(GString) dispatches = g_string_new(NULL), operands = g_string_new(NULL),
                       sizes = g_string_new(NULL);
    ScheduleText tables = { dispatches, operands, sizes, .has_static_sizes = true };
    guint most_operands = 0;
    for (guint i = 0; i < submodel->dispatches->len; i++) {
        const PlannedDispatch *next = &g_array_index(submodel->dispatches, PlannedDispatch, i);
        bool is_custom = next->kind == DISPATCH_CUSTOM;
        guint count = is_custom ? next->custom->ports->len : next->count;
        g_string_append_printf(dispatches, "        { %s, %u, %u, %d, %u, %u },\n",
                               kinds[next->kind], next->task, count,
                               next->custom ? next->custom->number : 0, tables.operand_count,
                               tables.size_count);
        if (is_custom) {
            add_ports(entries, next->custom, &tables);
            most_operands = MAX(most_operands, count);
        }
    }
    text_line(text, "static const Dispatch dispatches[] = {\n%s    };", dispatches->str);
    text_line(text, "static const Operand custom_operands[] = {\n%s    };", operands->str);
    text_line(text, "%sconst int64_t custom_sizes[] = { %s0 };",
              tables.has_static_sizes ? "static " : "", sizes->str);
    text_line(text,
              "const Schedule schedule = { dispatches, %u, %s, custom_operands, custom_sizes };",
              submodel->dispatches->len, submodel->stream_count > 1 ? "true" : "false");
    return most_operands;
}
