/* The records only point at things. Those are kept with the program, so as to last long enough. */
#include "emit/records.h"

#include "emit/counts.h"
#include "emit/custom.h"
#include "emit/describe.h"
#include "emit/plan_records.h"
#include "graph/dim_condition.h"

#define NEW_RECORDS(program, type, count) \
    ((type *)program_alloc(program, sizeof(type) * ((count) + 1)))

static const char *dim_label(Program *program, Dim dim)
{
    return dim_is_symbol(dim) ? dim_symbol_name(dim) : dim_formula(program, dim);
}

static Om2Port *port_records(Program *program, const GArray *ports)
{
    Om2Port *records = NEW_RECORDS(program, Om2Port, ports->len);
    for (guint i = 0; i < ports->len; i++) {
        const ModelPort *port = &g_array_index(ports, ModelPort, i);
        records[i] = (Om2Port){ .name = port->name, .type = port->type, .rank = port->shape.rank };
        for (int axis = 0; axis < port->shape.rank; axis++) {
            Dim size = port->shape.dims[axis];
            records[i].shape[axis] = dim_is_static(size) ? dim_value(size) : OM2_OPEN;
            if (!dim_is_static(size))
                records[i].open[axis] =
                    (Om2Dimension){ .label = dim_label(program, size),
                                    .symbol = dim_set_find(program->symbols, size) };
        }
    }
    return records;
}

static void apply_form(Om2Port *record, const Form *form)
{
    record->type = form->type;
    record->is_optional = form->is_optional;
    if (!form->is_sequence)
        return;
    record->kind = OM2_KIND_SEQUENCE;
    record->rank = has_any_rank(&form->shape) ? OM2_ANY_RANK : form->shape.rank;
    for (int axis = 0; axis < record->rank; axis++) {
        Dim size = form->shape.dims[axis];
        record->shape[axis] = dim_is_static(size) ? dim_value(size) : OM2_OPEN;
        record->open[axis] = (Om2Dimension){ .label = "?", .symbol = -1 };
    }
}

/* Where some of `ports` are parts, moves them all to `parts`, and leaves what callers see. */
static void join_parts(Program *program, const GArray *ports, const Om2Port **records,
                       size_t *count, PartList *parts)
{
    if (*count == 0 || !g_array_index(ports, ModelPort, *count - 1).is_further_part)
        return;
    *parts = (PartList){ *records, *count };
    Om2Port *joined = NEW_RECORDS(program, Om2Port, *count);
    for (*count = 0; !g_array_index(ports, ModelPort, *count).is_further_part; ++*count) {
        joined[*count] = parts->ports[*count];
        apply_form(&joined[*count], &g_array_index(ports, ModelPort, *count).form);
    }
    *records = joined;
}

static TaskRecord task_record(Program *program, const Kernel *kernel, const char *name)
{
    g_autoptr(GPtrArray) origins = kernel_origins(kernel);
    SourceNode *nodes = NEW_RECORDS(program, SourceNode, origins->len);
    for (guint i = 0; i < origins->len; i++) {
        const Origin *origin = origins->pdata[i];
        nodes[i] = (SourceNode){ origin->name, origin->op_type };
    }
    g_autofree char *description = describe_kernel(program, kernel);
    return (TaskRecord){ name,
                         program_text(program, "%s", description),
                         nodes,
                         origins->len,
                         dim_formula(program, kernel_operations(kernel)),
                         dim_formula(program, kernel_bytes(kernel)) };
}

/* Only where tasks run once, in order, and have finished when an observer hears of them. */
static const Om2Port *input_records(Program *program)
{
    Om2Port *records = port_records(program, program->inputs);
    if (program->is_dynamic || program->custom_tasks->len > 0)
        return records;
    const Submodel *submodel = program_submodel(program, 0);
    for (guint i = 0; i < submodel->tasks->len; i++) {
        const GPtrArray *operands = submodel_task(submodel, i)->operands;
        for (guint j = 0; j < operands->len; j++) {
            const Buffer *buffer = operands->pdata[j];
            if (buffer->space == SPACE_INPUT)
                records[dim_value(buffer->position)].spent_after = buffer->last_use + 1;
        }
    }
    return records;
}

static const TaskRecord *task_records(Program *program, const Sources *sources)
{
    TaskRecord *records = NEW_RECORDS(program, TaskRecord, program->task_count);
    for (guint i = 0, task = 0; i < program->submodels->len; i++) {
        const Submodel *submodel = program_submodel(program, i);
        for (guint j = 0; j < submodel->tasks->len; j++, task++)
            records[task] = task_record(program, submodel_task(submodel, j),
                                        sources->task_kernels->pdata[task]);
    }
    return records;
}

/* The size that a broadcast gives is a nest of minima and maxima, which would explain nothing. */
static bool is_readable(const char *condition)
{
    return !g_regex_match_simple("\\b(min|max)\\(.*\\b(min|max)\\(", condition, 0, 0);
}

/* What a guard means depends on the step that checks it. NULL if the step checks none. */
static char *condition_text(const Program *program, const Step *step)
{
    if (step->kind != STEP_GUARD && step->kind != STEP_LIMIT && step->kind != STEP_MEASURE)
        return NULL;
    Dim subject = g_array_index(program->guards, Guard, step->number).zero;
    if (step->kind == STEP_GUARD)
        return dim_condition_text(subject);
    g_autofree char *text = dim_to_string(subject);
    Interval range = dim_range(subject);
    if (step->kind == STEP_LIMIT)
        return g_strdup_printf("%s elements", text);
    if (range.high == INT64_MAX)
        return g_strdup_printf("%s >= %" G_GINT64_FORMAT, text, range.low);
    return g_strdup_printf("%" G_GINT64_FORMAT " <= %s <= %" G_GINT64_FORMAT, range.low, text,
                           range.high);
}

static void add_conditions(Program *program, const GPtrArray *steps, GuardRecord *records)
{
    for (guint i = 0; steps && i < steps->len; i++) {
        const Step *step = steps->pdata[i];
        g_autofree char *text = condition_text(program, step);
        if (text)
            records[step->number].condition =
                program_text(program, "%s", is_readable(text) ? text : "");
        add_conditions(program, step->blocks[0], records);
        add_conditions(program, step->blocks[1], records);
    }
}

static const GuardRecord *guard_records(Program *program)
{
    GuardRecord *records = NEW_RECORDS(program, GuardRecord, program->guards->len);
    for (guint i = 0; i < program->guards->len; i++) {
        const Guard *guard = &g_array_index(program->guards, Guard, i);
        g_autoptr(GArray) symbols = dim_symbols(guard->zero);
        int *numbers = NEW_RECORDS(program, int, symbols->len);
        for (guint j = 0; j < symbols->len; j++)
            numbers[j] = dim_set_find(program->symbols, g_array_index(symbols, Dim, j));
        records[i] = (GuardRecord){ { guard->origin.name, guard->origin.op_type },
                                    guard->reason,
                                    NULL,
                                    numbers,
                                    symbols->len };
    }
    for (guint i = 0; i < program->variants->len; i++)
        add_conditions(program, program->variants->pdata[i], records);
    return records;
}

static const SubModelRecord *submodel_records(Program *program)
{
    SubModelRecord *records = NEW_RECORDS(program, SubModelRecord, program->submodels->len);
    for (guint i = 0; i < program->submodels->len; i++) {
        const Submodel *submodel = program_submodel(program, i);
        const char **attributes = NEW_RECORDS(program, const char *, 2);
        attributes[0] =
            program_text(program, "scratch_bytes=%s", dim_label(program, submodel->scratch_bytes));
        attributes[1] = attached_streams_attribute(program, submodel->reports_streams,
                                                   submodel->attached_stream_count);
        records[i] = (SubModelRecord){ submodel->name,
                                       submodel->variant,
                                       submodel->first_task,
                                       submodel->tasks->len,
                                       dim_label(program, submodel_arena_bytes(submodel)),
                                       attributes };
    }
    return records;
}

static void add_dynamic_records(Program *program, PackageContents *contents)
{
    SymbolRecord *symbols = NEW_RECORDS(program, SymbolRecord, dim_set_count(program->symbols));
    for (guint i = 0; i < dim_set_count(program->symbols); i++) {
        Dim symbol = dim_set_at(program->symbols, i);
        symbols[i] = (SymbolRecord){ dim_symbol_name(symbol), dim_range(symbol).low,
                                     dim_range(symbol).high };
    }
    GearShape *gears = NEW_RECORDS(program, GearShape, program->gears->len);
    for (guint i = 0; i < program->gears->len; i++)
        shape_sizes(&g_array_index(program->gears, Shape, i), gears[i].sizes);
    CacheRecord *caches = NEW_RECORDS(program, CacheRecord, program->caches->len);
    for (guint i = 0; i < program->caches->len; i++) {
        const Cache *cache = &g_array_index(program->caches, Cache, i);
        caches[i] = (CacheRecord){ { cache->input, cache->output, cache->axis },
                                   dim_set_find(program->symbols, cache->input_room) };
    }

    ModelMeta *meta = &contents->meta;
    meta->is_dynamic = true;
    meta->symbols = symbols;
    meta->symbol_count = dim_set_count(program->symbols);
    meta->slot_count = program->cell_count;
    meta->gears = gears;
    meta->gear_count = program->gears->len / MAX(program->inputs->len, 1);
    meta->caches = caches;
    meta->cache_count = program->caches->len;
    contents->guards = guard_records(program);
    contents->guard_count = program->guards->len;
    contents->sub_models = submodel_records(program);
    contents->sub_model_count = program->submodels->len;
}

PackageContents program_records(Program *program, const Sources *sources)
{
    PackageContents contents = {
        .meta = { .name = program->name,
                  .inputs = input_records(program),
                  .input_count = program->inputs->len,
                  .outputs = port_records(program, program->outputs),
                  .output_count = program->outputs->len,
                  .weight_bytes = program->weight_bytes,
                  .kernel_count = sources->kernel_count,
                  .task_count = program->task_count },
        .tasks = task_records(program, sources),
        .plan = plan_records(program),
        .target = machine_target(program->machine),
        .sources = (const PackageSource *)sources->files->data,
        .source_count = sources->files->len,
    };
    ModelMeta *meta = &contents.meta;
    join_parts(program, program->inputs, &meta->inputs, &meta->input_count, &meta->input_parts);
    join_parts(program, program->outputs, &meta->outputs, &meta->output_count, &meta->output_parts);
    if (program->is_dynamic) {
        add_dynamic_records(program, &contents);
    } else {
        contents.meta.arena_bytes = dim_value(program_submodel(program, 0)->arena_bytes);
        contents.meta.scratch_bytes = dim_value(program_submodel(program, 0)->scratch_bytes);
    }
    return contents;
}
