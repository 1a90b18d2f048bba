/* Puts device nodes that can overlap on streams of their own, and orders the tasks so that they do.
 *
 * Built-in kernels and host nodes run on stream 0, the calling thread. So does a device node that
 * every other one either precedes or follows, since handing it over would gain nothing. Tasks write
 * each element once and buffers share no memory yet, so a task needs only those whose buffers it
 * reads. Impure nodes also keep their order.
 */
#include "backend/custom.h"

enum { MAX_STREAMS = 8, WORD_BITS = 64 };

/* A task, or the tasks of a recurrence, which stay together. */
typedef struct Unit {
    guint first, end;
    CustomTask *custom;
    int device;          /* its position among the device nodes, or -1 */
    GPtrArray *needs;    /* Unit */
    uint64_t *ancestors; /* a bit for each device node that it needs, however indirectly */
    bool overlaps, is_placed, is_finished;
} Unit;

typedef struct Scheduler {
    Program *program;
    Submodel *submodel;
    GPtrArray *units, *devices; /* Unit */
    GPtrArray *tasks;           /* in their new order */
    GPtrArray *running;         /* Unit: placed on other streams, and not known to have finished */
} Scheduler;

static bool follows(const Unit *unit, const Unit *device)
{
    return unit->ancestors[device->device / WORD_BITS] >> device->device % WORD_BITS & 1;
}

static void add_need(Unit *unit, Unit *need)
{
    if (need && need != unit && !g_ptr_array_find(unit->needs, need, NULL))
        g_ptr_array_add(unit->needs, need);
}

static void note_accesses(Scheduler *it, Unit *unit, const Stage *stage, GHashTable *writers)
{
    for (guint i = 0; i < stage_access_count(stage); i++) {
        const Access *access = stage_access(stage, i);
        if (!g_hash_table_contains(writers, access->buffer))
            g_hash_table_insert(writers, access->buffer, program_list(it->program));
        GPtrArray *earlier = g_hash_table_lookup(writers, access->buffer);
        if (stage_writes(stage, access)) {
            g_ptr_array_add(earlier, unit);
            continue;
        }
        for (guint j = 0; j < earlier->len; j++)
            add_need(unit, earlier->pdata[j]);
    }
}

static void find_units(Scheduler *it)
{
    g_autoptr(GHashTable) writers = g_hash_table_new(NULL, NULL);
    Unit *last_impure = NULL;
    for (guint first = 0; first < it->submodel->tasks->len;) {
        Unit *unit = program_alloc(it->program, sizeof *unit);
        *unit = (Unit){ first, task_group_end(it->submodel, first),
                        kernel_custom_task(submodel_task(it->submodel, first)), -1,
                        .needs = program_list(it->program) };
        g_ptr_array_add(it->units, unit);
        for (; first < unit->end; first++) {
            const Kernel *kernel = submodel_task(it->submodel, first);
            for (guint i = 0; i < kernel->stages->len; i++)
                note_accesses(it, unit, kernel_stage(kernel, i), writers);
        }
        const CustomCall *call = unit->custom ? unit->custom->node->params.custom : NULL;
        if (call && !custom_is_pure(call)) {
            add_need(unit, last_impure);
            last_impure = unit;
        }
        if (call && custom_is_on_device(call)) {
            unit->device = (int)it->devices->len;
            g_ptr_array_add(it->devices, unit);
        }
    }
}

static void find_ancestors(const Scheduler *it)
{
    guint words = it->devices->len / WORD_BITS + 1;
    for (guint i = 0; i < it->units->len; i++) {
        Unit *unit = it->units->pdata[i];
        unit->ancestors = program_alloc(it->program, words * sizeof(uint64_t));
        for (guint j = 0; j < unit->needs->len; j++) {
            const Unit *need = unit->needs->pdata[j];
            for (guint word = 0; word < words; word++)
                unit->ancestors[word] |= need->ancestors[word];
            if (need->device >= 0)
                unit->ancestors[need->device / WORD_BITS] |= UINT64_C(1)
                                                             << need->device % WORD_BITS;
        }
    }
}

static void find_overlaps(const Scheduler *it)
{
    for (guint i = 0; i < it->devices->len; i++) {
        for (guint j = 0; j < i; j++) {
            Unit *later = it->devices->pdata[i], *earlier = it->devices->pdata[j];
            if (!follows(later, earlier))
                later->overlaps = earlier->overlaps = true;
        }
    }
}

/* A node continues a stream whose last node it follows; failing that it opens one, or shares. */
static void choose_streams(const Scheduler *it)
{
    const Unit *last[MAX_STREAMS] = { NULL };
    for (guint i = 0, turn = 0; i < it->devices->len; i++) {
        const Unit *unit = it->devices->pdata[i];
        if (!unit->overlaps)
            continue;
        int stream = 1;
        while (stream < MAX_STREAMS && last[stream] && !follows(unit, last[stream]))
            stream++;
        if (stream == MAX_STREAMS)
            stream = 1 + (int)(turn++ % (MAX_STREAMS - 1));
        last[unit->custom->stream = stream] = unit;
        it->submodel->stream_count = MAX(it->submodel->stream_count, (guint)stream + 1);
    }
}

typedef enum Readiness { NOT_READY, WOULD_WAIT, READY_HERE, READY_TO_QUEUE } Readiness;

static Readiness readiness(const Unit *unit)
{
    bool waits = false;
    for (guint i = 0; i < unit->needs->len; i++) {
        const Unit *need = unit->needs->pdata[i];
        if (!need->is_placed)
            return NOT_READY;
        waits |= !need->is_finished;
    }
    return unit->overlaps ? READY_TO_QUEUE : waits ? WOULD_WAIT : READY_HERE;
}

/* Queues whatever can be, and waits only when there is nothing else to do. */
static guint next_unit(const GPtrArray *waiting, bool may_reorder)
{
    guint best = 0;
    Readiness highest = NOT_READY;
    for (guint i = 0; may_reorder && i < waiting->len && highest < READY_TO_QUEUE; i++) {
        Readiness state = readiness(waiting->pdata[i]);
        best = state > highest ? i : best;
        highest = MAX(highest, state);
    }
    return best;
}

static void add_dispatch(const Scheduler *it, DispatchKind kind, const CustomTask *custom)
{
    GArray *list = it->submodel->dispatches;
    PlannedDispatch *last = list->len ? &g_array_index(list, PlannedDispatch, list->len - 1) : NULL;
    if (kind == DISPATCH_KERNELS && last && last->kind == kind)
        last->count++;
    else
        g_array_append_vals(list, &(PlannedDispatch){ kind, it->tasks->len, 1, custom }, 1);
}

/* The calling thread waits for what the unit needs, and so for all that came before that. */
static void join_needs(const Scheduler *it, const Unit *unit)
{
    for (guint i = 0; i < unit->needs->len; i++) {
        const Unit *need = unit->needs->pdata[i];
        if (!need->is_finished)
            add_dispatch(it, DISPATCH_JOIN, need->custom);
    }
    for (guint i = it->running->len; i-- > 0;) {
        Unit *other = it->running->pdata[i];
        if (follows(unit, other)) {
            other->is_finished = true;
            other->custom->busy_until = it->tasks->len - 1;
            g_ptr_array_remove_index(it->running, i);
        }
    }
}

static void await_needs(const Scheduler *it, Unit *unit)
{
    for (guint i = 0; i < unit->needs->len; i++) {
        const Unit *need = unit->needs->pdata[i];
        if (!need->is_finished && need->custom->stream != unit->custom->stream)
            g_ptr_array_add(unit->custom->awaited, need->custom);
    }
    unit->custom->busy_until = it->submodel->tasks->len - 1;
    g_ptr_array_add(it->running, unit);
}

static void place_unit(const Scheduler *it, Unit *unit)
{
    if (unit->overlaps)
        await_needs(it, unit);
    else
        join_needs(it, unit);
    unit->is_placed = true;
    unit->is_finished = !unit->overlaps;
    if (unit->custom) {
        unit->custom->number = (int)it->program->custom_tasks->len;
        unit->custom->submodel = (int)it->program->submodels->len - 1;
        g_ptr_array_add(it->program->custom_tasks, unit->custom);
    }
    for (guint i = unit->first; i < unit->end; i++) {
        add_dispatch(it, unit->custom ? DISPATCH_CUSTOM : DISPATCH_KERNELS, unit->custom);
        g_ptr_array_add(it->tasks, submodel_task(it->submodel, i));
    }
}

void assign_streams(Planner *planner)
{
    Program *program = planner->program;
    Submodel *submodel = planner->submodel;
    bool has_custom = false;
    for (guint i = 0; i < submodel->tasks->len; i++)
        has_custom |= kernel_custom_task(submodel_task(submodel, i)) != NULL;
    submodel->stream_count = 1;
    if (!has_custom)
        return;

    Scheduler it = { program,
                     submodel,
                     program_list(program),
                     program_list(program),
                     program_list(program),
                     program_list(program) };
    submodel->dispatches = program_array(program, sizeof(PlannedDispatch));
    find_units(&it);
    find_ancestors(&it);
    if (!program->is_single_stream)
        find_overlaps(&it);
    choose_streams(&it);
    while (it.units->len > 0) {
        guint next = next_unit(it.units, submodel->stream_count > 1);
        place_unit(&it, g_ptr_array_steal_index(it.units, next));
    }
    submodel->tasks = it.tasks;
}
