#include "backend/custom.h"

void build_custom_task(StageBuilder *builder)
{
    Program *program = builder->planner->program;
    Stage *stage = builder->stage;
    const Node *node = stage->anchor;
    CustomTask *task = stage->custom = program_alloc(program, sizeof *task);
    *task = (CustomTask){ node, .ports = program_list(program), .awaited = program_list(program) };

    const GArray *is_given = node->params.custom->is_given;
    for (guint i = 0, operand = 0; i < is_given->len; i++)
        g_ptr_array_add(task->ports,
                        g_array_index(is_given, bool, i) ? stage->sources->pdata[operand++] : NULL);
    g_ptr_array_add(task->ports, stage->target);
    for (int i = 1; i < node->output_count; i++) {
        Access *result = target_access(builder->planner, node->out[i], &(Shape){ .rank = 0 });
        result->is_scattered = true;
        g_ptr_array_add(stage->sources, result);
        g_ptr_array_add(task->ports, result);
    }
}

bool stage_writes(const Stage *stage, const Access *access)
{
    return access == stage->target || (stage->custom && access->value->node == stage->anchor);
}

const Value *port_value(const CustomTask *task, guint port)
{
    guint inputs = task->node->params.custom->is_given->len;
    return port < inputs ? custom_input(task->node, (int)port) : task->node->out[port - inputs];
}

bool has_open_ports(const CustomTask *task)
{
    bool is_open = false;
    for (guint i = 0; i < task->ports->len; i++)
        is_open |= port_value(task, i) && !shape_is_static(&port_value(task, i)->shape);
    return is_open;
}
