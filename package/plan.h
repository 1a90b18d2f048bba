/* The part of debug.json that only people read: when tasks run, and the memory that they use.
 * Sizes that are strings are numbers, or formulas over the symbols. */
#ifndef PACKAGE_PLAN_H
#define PACKAGE_PLAN_H

#include <glib.h>
#include <stdint.h>

typedef struct TaskPlan {
    int64_t weight_bytes;
    const char *steps; /* NULL unless it is in a recurrence */
    int stream;        /* 0 is the calling thread */
    size_t busy_until; /* on another stream, the last task during which it may be running */
} TaskPlan;

typedef struct BufferRecord {
    const char *holds; /* such as "f32[1,64,56,56]" */
    const char *bytes;
    const char *port;   /* the model's input or output that it is, or NULL */
    const char *offset; /* NULL unless it is in the arena */
    size_t first_task, last_task;
    GArray *readers, *writers; /* guint: tasks */
} BufferRecord;

/* A variable for the sub-model's later offsets, and its buffers', to use. */
typedef struct OffsetRecord {
    size_t sub_model;
    const char *name, *value;
} OffsetRecord;

typedef struct PackagePlan {
    GArray *tasks, *buffers, *offsets;
} PackagePlan;

#endif
