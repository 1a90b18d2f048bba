/* Evaluates a program's weights on every core, a little ahead of whoever writes them out. */
#ifndef EMIT_WEIGHT_QUEUE_H
#define EMIT_WEIGHT_QUEUE_H

#include "backend/program.h"
#include "package/writer.h"

typedef struct WeightQueue WeightQueue;

WeightQueue *weight_queue_new(const Program *program);
/* Waits for the evaluations that have begun. */
void weight_queue_free(WeightQueue *queue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WeightQueue, weight_queue_free)

PackageWeights queued_weights(WeightQueue *queue);

#endif
