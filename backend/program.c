#include "backend/program.h"

Program *program_new(const Machine *machine)
{
    Program *program = g_new0(Program, 1);
    program->machine = machine;
    program->graphs = g_ptr_array_new_with_free_func((GDestroyNotify)graph_unref);
    program->memory = g_ptr_array_new_with_free_func(g_free);
    program->lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    program->arrays = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    program->inputs = program_array(program, sizeof(ModelPort));
    program->outputs = program_array(program, sizeof(ModelPort));
    program->gears = program_array(program, sizeof(Shape));
    program->caches = program_array(program, sizeof(Cache));
    program->symbols = dim_set_new();
    program->guards = program_array(program, sizeof(Guard));
    program->variants = program_list(program);
    program->submodels = program_list(program);
    program->custom_tasks = program_list(program);
    program->detached_operators = program_list(program);
    program->weights = program_list(program);
    return program;
}

void program_free(Program *program)
{
    dim_set_free(program->symbols);
    g_ptr_array_unref(program->arrays);
    g_ptr_array_unref(program->lists);
    g_ptr_array_unref(program->memory);
    g_ptr_array_unref(program->graphs);
    g_free(program);
}

void *program_alloc(Program *program, size_t size)
{
    void *memory = g_malloc0(size);
    g_ptr_array_add(program->memory, memory);
    return memory;
}

GPtrArray *program_list(Program *program)
{
    GPtrArray *list = g_ptr_array_new();
    g_ptr_array_add(program->lists, list);
    return list;
}

GArray *program_array(Program *program, size_t element_size)
{
    GArray *array = g_array_new(FALSE, TRUE, element_size);
    g_ptr_array_add(program->arrays, array);
    return array;
}

const char *program_text(Program *program, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(program->memory, text);
    return text;
}

Dim submodel_arena_bytes(const Submodel *submodel)
{
    Dim bytes = submodel->arena_bytes;
    for (guint i = submodel->offsets->len; i-- > 0;) {
        const Definition *offset = &g_array_index(submodel->offsets, Definition, i);
        bytes = dim_substitute(bytes, offset->symbol, offset->value);
    }
    return bytes;
}

guint task_group_end(const Submodel *submodel, guint first)
{
    const Node *recurrence = submodel_task(submodel, first)->recurrence;
    guint end = first + 1;
    while (recurrence && end < submodel->tasks->len &&
           submodel_task(submodel, end)->recurrence == recurrence)
        end++;
    return end;
}
