/* A Program: every decision about how a model runs on one target, ready to be printed as C.
 *
 * A sub-model is a straight run of kernels, with its own memory plan. A static model is one
 * sub-model. A dynamic one also has steps, which check and learn sizes, find memory and take
 * branches; it may come in several variants, which are tried in order. Values pass between
 * sub-models through cells: pointers, of which the first are the model's inputs.
 */
#ifndef BACKEND_PROGRAM_H
#define BACKEND_PROGRAM_H

#include "backend/kernel.h"
#include "kernels/custom.h"
#include "package/meta.h"

typedef struct Definition {
    Dim symbol, value;
} Definition;

/* An entry of kernels/custom.h's table. */
typedef struct PlannedDispatch {
    DispatchKind kind;
    guint task, count;
    const CustomTask *custom;
} PlannedDispatch;

typedef struct Submodel {
    const char *name, *variant;
    GPtrArray *tasks; /* Kernel, in order; those of one recurrence are adjacent */
    guint first_task; /* in the whole program */
    GArray *offsets;  /* Definition: variables that its arena's addresses use, in order */
    Dim arena_bytes, scratch_bytes;
    GArray *dispatches; /* PlannedDispatch; NULL unless it has custom tasks */
    guint stream_count, attached_stream_count;
    bool reports_streams; /* whether any operator was asked for those */
} Submodel;

typedef enum StepKind {
    STEP_GUARD,   /* fails unless guard number `number` holds */
    STEP_LIMIT,   /* fails as that guard if a tensor of `shape` would be too large to address */
    STEP_SHAPES,  /* if only shapes are wanted, reports `shapes` and ends the run */
    STEP_RESERVE, /* points `cell` at `bytes` of its own */
    STEP_INHERIT, /* gives `cell` the memory of `source`, or else `number` times `bytes` */
    STEP_OUTPUT,  /* points `cell` at output `number`, of `shape`; sets `symbol` to its room */
    STEP_RUN,
    STEP_MEASURE, /* sets `symbol` to the i64 in `cell`; out of range, fails as guard `number` */
    STEP_ASSIGN,  /* makes `definitions`, all at once */
    STEP_ALIAS,   /* points `cell` where `source` points; neither may then be overwritten */
    STEP_SWAP,    /* exchanges `cell` and `source`, with their memory */
    STEP_MOVE,    /* the same if `source` shares its memory with none, and otherwise an alias */
    STEP_APPEND,  /* copies `bytes` from `source` to entry number `symbol` of `cell` */
    STEP_IF,      /* runs blocks[0] if the bool in `cell` is true, else blocks[1] */
    STEP_WHILE,   /* runs blocks[0] for as long as it is */
} StepKind;

typedef struct Step {
    StepKind kind;
    int cell, source, number;
    Dim symbol, bytes;
    Shape shape;
    const Submodel *submodel;
    GArray *definitions, *shapes;
    GPtrArray *blocks[2]; /* Step */
} Step;

/* One of the model's inputs or outputs. */
typedef struct ModelPort {
    const char *name;
    Om2Type type;
    Shape shape;
    /* See ops/boundary.h. A form's type is OM2_NO_TYPE unless the list has a port with parts. */
    Form form;
    bool is_further_part;
} ModelPort;

/* An output that extends an input along `axis`. The symbols are the room that each has there. */
typedef struct Cache {
    int input, output, axis;
    Dim input_room, output_room;
} Cache;

typedef struct Program {
    const Machine *machine;
    WeightFormat weight_format;
    const char *name;
    bool is_dynamic;
    GArray *inputs, *outputs; /* ModelPort */
    GArray *gears;            /* Shape: one for each input, gear after gear */
    GArray *caches;
    DimSet *symbols; /* in the order in which a run holds them */
    GArray *guards;
    int cell_count;
    GPtrArray *variants; /* each a list of Step */
    GPtrArray *submodels;
    guint task_count;
    GPtrArray *custom_tasks;
    GPtrArray *detached_operators; /* CustomOp: packaged, although no task calls them */
    bool is_single_stream;
    StreamCounts streams;
    GPtrArray *weights; /* Buffer, by rising position, which is the order of first use */
    int64_t weight_bytes;
    bool weights_call_plugins;                   /* evaluating them may run a custom operator */
    GPtrArray *graphs, *memory, *lists, *arrays; /* what program_free() releases */
} Program;

Program *program_new(const Machine *machine);
void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

/* Zeroed memory, empty containers and text that live as long as the program. */
void *program_alloc(Program *program, size_t size);
GPtrArray *program_list(Program *program);
GArray *program_array(Program *program, size_t element_size);
const char *program_text(Program *program, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The sub-model's arena in terms of the model's symbols alone. */
Dim submodel_arena_bytes(const Submodel *submodel);
/* One past the last task that repeats together with task `first`. */
guint task_group_end(const Submodel *submodel, guint first);

static inline Submodel *program_submodel(const Program *program, guint position)
{
    return g_ptr_array_index(program->submodels, position);
}

static inline Kernel *submodel_task(const Submodel *submodel, guint position)
{
    return g_ptr_array_index(submodel->tasks, position);
}

#endif
