#include "emit/workers.h"

struct Workers {
    GFunc work;
    gpointer context;
    guint max_threads;
    GPtrArray *threads;
    GAsyncQueue *items; /* the Workers itself tells a thread to end */
};

Workers *workers_new(GFunc work, gpointer context, int max_threads)
{
    Workers *workers = g_new(Workers, 1);
    *workers =
        (Workers){ work, context, (guint)max_threads, g_ptr_array_new(), g_async_queue_new() };
    return workers;
}

static gpointer work_until_told(gpointer pointer)
{
    Workers *workers = pointer;
    for (gpointer item = NULL; (item = g_async_queue_pop(workers->items)) != workers;)
        workers->work(item, workers->context);
    return NULL;
}

void workers_push(Workers *workers, gpointer item)
{
    GThread *thread = workers->threads->len < workers->max_threads
                          ? g_thread_try_new("worker", work_until_told, workers, NULL)
                          : NULL;
    if (thread)
        g_ptr_array_add(workers->threads, thread);
    if (workers->threads->len > 0)
        g_async_queue_push(workers->items, item);
    else
        workers->work(item, workers->context);
}

void workers_finish(Workers *workers)
{
    for (guint i = 0; i < workers->threads->len; i++)
        g_async_queue_push(workers->items, workers);
    for (guint i = 0; i < workers->threads->len; i++)
        g_thread_join(workers->threads->pdata[i]);
    g_ptr_array_unref(workers->threads);
    g_async_queue_unref(workers->items);
    g_free(workers);
}
