#include "emit/plan_records.h"

#include "backend/custom.h"
#include "emit/describe.h"

typedef struct Recorder {
    Program *program;
    const PackagePlan *plan;
    const Submodel *submodel;
    GHashTable *recorded; /* Buffer to one more than its position in the plan */
    GArray *homonyms;     /* Definition: the offsets whose names the model has for symbols too */
} Recorder;

static const char *port_name(const Program *program, const Buffer *buffer)
{
    if (buffer->space == SPACE_ARENA)
        return NULL;
    const GArray *ports = program->inputs;
    int64_t position = dim_value(buffer->position);
    /* A dynamic model's positions are cells: the inputs, the outputs, and then others. */
    if (program->is_dynamic ? position >= ports->len : buffer->space == SPACE_OUTPUT) {
        position -= program->is_dynamic ? ports->len : 0;
        ports = program->outputs;
    }
    return position < ports->len ? g_array_index(ports, ModelPort, position).name : NULL;
}

static const char *contents_text(Program *program, Om2Type type, const Shape *shape)
{
    g_autofree char *sizes = shape_to_string(shape);
    return program_text(program, "%s%s", om2_type_name(type), sizes);
}

/* A value that is computed into a part of a buffer does not give the buffer's shape. */
static bool is_whole_buffer(const Access *access)
{
    return access->value &&
           dim_equal(shape_elements(&access->value->shape), access->buffer->elements);
}

/* As text a homonym would be ambiguous, so it is written out. */
static const char *offset_formula(const Recorder *it, Dim offset)
{
    for (guint i = it->homonyms->len; i-- > 0;) {
        const Definition *homonym = &g_array_index(it->homonyms, Definition, i);
        offset = dim_substitute(offset, homonym->symbol, homonym->value);
    }
    return dim_formula(it->program, offset);
}

static BufferRecord buffer_record(const Recorder *it, const Buffer *buffer)
{
    Shape flat = { 1, { buffer->elements } };
    BufferRecord record = { .holds = contents_text(it->program, buffer->type, &flat),
                            .bytes = dim_formula(it->program, buffer_bytes(buffer)),
                            .port = port_name(it->program, buffer),
                            .first_task = it->submodel->first_task + buffer->first_use,
                            .last_task = it->submodel->first_task + buffer->last_use,
                            .readers = program_array(it->program, sizeof(guint)),
                            .writers = program_array(it->program, sizeof(guint)) };
    if (buffer->space == SPACE_ARENA)
        record.offset = offset_formula(it, buffer->position);
    return record;
}

static void add_use(const Recorder *it, const Stage *stage, const Access *access, guint task)
{
    GArray *buffers = it->plan->buffers;
    Buffer *buffer = final_buffer(access->buffer);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(it->recorded, buffer));
    if (number == 0) {
        BufferRecord record = buffer_record(it, buffer);
        number = g_array_append_val(buffers, record)->len;
        g_hash_table_insert(it->recorded, buffer, GUINT_TO_POINTER(number));
    }
    BufferRecord *record = &g_array_index(buffers, BufferRecord, number - 1);
    if (is_whole_buffer(access))
        record->holds = contents_text(it->program, access->buffer->type, &access->value->shape);
    GArray *users = stage_writes(stage, access) ? record->writers : record->readers;
    if (users->len == 0 || g_array_index(users, guint, users->len - 1) != task)
        g_array_append_val(users, task);
}

static TaskPlan task_plan(const Recorder *it, const Kernel *kernel)
{
    const CustomTask *custom = kernel_custom_task(kernel);
    TaskPlan plan = { .stream = custom ? custom->stream : 0,
                      .busy_until = custom ? it->submodel->first_task + custom->busy_until : 0 };
    if (kernel->recurrence)
        plan.steps = dim_formula(it->program, recurrence_steps(kernel->recurrence));
    for (guint i = 0; i < kernel->operands->len; i++) {
        const Buffer *buffer = kernel->operands->pdata[i];
        plan.weight_bytes += buffer->space == SPACE_WEIGHTS ? dim_value(buffer_bytes(buffer)) : 0;
    }
    return plan;
}

static void add_task(const Recorder *it, const Kernel *kernel)
{
    for (guint i = 0; i < kernel->stages->len; i++) {
        const Stage *stage = kernel_stage(kernel, i);
        for (guint j = 0; j < stage_access_count(stage); j++) {
            const Access *access = stage_access(stage, j);
            if (access->buffer->space != SPACE_SCRATCH && access->buffer->space != SPACE_WEIGHTS)
                add_use(it, stage, access, it->plan->tasks->len);
        }
    }
    TaskPlan plan = task_plan(it, kernel);
    g_array_append_val(it->plan->tasks, plan);
}

static bool is_symbol_name(const Program *program, const char *name)
{
    for (guint i = 0; i < dim_set_count(program->symbols); i++) {
        if (g_str_equal(dim_symbol_name(dim_set_at(program->symbols, i)), name))
            return true;
    }
    return false;
}

static void add_offsets(const Recorder *it, guint submodel)
{
    for (guint i = 0; i < it->submodel->offsets->len; i++) {
        const Definition *offset = &g_array_index(it->submodel->offsets, Definition, i);
        OffsetRecord record = { submodel, dim_formula(it->program, offset->symbol),
                                offset_formula(it, offset->value) };
        if (is_symbol_name(it->program, record.name))
            g_array_append_vals(it->homonyms, offset, 1);
        else
            g_array_append_val(it->plan->offsets, record);
    }
}

const PackagePlan *plan_records(Program *program)
{
    PackagePlan *plan = program_alloc(program, sizeof *plan);
    *plan = (PackagePlan){ program_array(program, sizeof(TaskPlan)),
                           program_array(program, sizeof(BufferRecord)),
                           program_array(program, sizeof(OffsetRecord)) };
    g_autoptr(GHashTable) recorded = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < program->submodels->len; i++) {
        g_autoptr(GArray) homonyms = g_array_new(FALSE, FALSE, sizeof(Definition));
        const Recorder it = { program, plan, program_submodel(program, i), recorded, homonyms };
        add_offsets(&it, i);
        for (guint j = 0; j < it.submodel->tasks->len; j++)
            add_task(&it, submodel_task(it.submodel, j));
    }
    return plan;
}
