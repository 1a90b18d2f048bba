#include "emit/weight_queue.h"

#include "backend/weights.h"
#include "emit/workers.h"

#include <semaphore.h>

/* Bounds the memory. A larger weight is evaluated alone. */
enum { MAX_BYTES_AHEAD = 64 << 20 };

typedef struct Item {
    const Buffer *buffer;
    Tensor *result;
    GError *error;
    sem_t is_done;
} Item;

struct WeightQueue {
    WeightBlob *blobs;
    Item *items;
    size_t count, started;
    Workers *threads; /* NULL if plugins are called, which expect the compiling thread */
};

static void evaluate_item(gpointer pointer, G_GNUC_UNUSED gpointer context)
{
    Item *item = pointer;
    item->result = weight_contents(item->buffer, &item->error);
    sem_post(&item->is_done);
}

WeightQueue *weight_queue_new(const Program *program)
{
    size_t count = program->weights->len;
    WeightQueue *queue = g_new(WeightQueue, 1);
    *queue = (WeightQueue){ g_new(WeightBlob, count), g_new0(Item, count), .count = count };
    if (!program->weights_call_plugins)
        queue->threads = workers_new(evaluate_item, NULL, (int)g_get_num_processors());
    for (size_t i = 0; i < count; i++) {
        const Buffer *buffer = queue->items[i].buffer = program->weights->pdata[i];
        queue->blobs[i] = (WeightBlob){ dim_value(buffer->position),
                                        dim_value(buffer_bytes(buffer)), buffer->programs };
        sem_init(&queue->items[i].is_done, 0, 0);
    }
    return queue;
}

void weight_queue_free(WeightQueue *queue)
{
    if (queue->threads)
        workers_finish(queue->threads);
    for (size_t i = 0; i < queue->count; i++) {
        tensor_unref(queue->items[i].result);
        g_clear_error(&queue->items[i].error);
        sem_destroy(&queue->items[i].is_done);
    }
    g_free(queue->items);
    g_free(queue->blobs);
    g_free(queue);
}

static void start_from(WeightQueue *queue, size_t index)
{
    for (; queue->started < queue->count; queue->started++) {
        const WeightBlob *next = &queue->blobs[queue->started];
        if (queue->started > index &&
            next->offset + next->size > queue->blobs[index].offset + MAX_BYTES_AHEAD)
            break;
        workers_push(queue->threads, &queue->items[queue->started]);
    }
}

static GBytes *take_weight(void *context, size_t index, GError **error)
{
    WeightQueue *queue = context;
    Item *item = &queue->items[index];
    if (queue->threads)
        start_from(queue, index);
    else
        evaluate_item(item, NULL);
    while (sem_wait(&item->is_done) != 0)
        continue;
    Tensor *dense = g_steal_pointer(&item->result);
    if (!dense) {
        g_propagate_error(error, g_steal_pointer(&item->error));
        return NULL;
    }
    return g_bytes_new_with_free_func(dense->data, queue->blobs[index].size,
                                      (GDestroyNotify)tensor_unref, dense);
}

PackageWeights queued_weights(WeightQueue *queue)
{
    return (PackageWeights){ queue->blobs, queue->count, take_weight, queue };
}
