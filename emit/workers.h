/* Threads that share a queue of items, and end with it.
 *
 * GThreadPool keeps threads for later pools. A process that forks after one compilation would wait
 * for those for ever in its next.
 */
#ifndef EMIT_WORKERS_H
#define EMIT_WORKERS_H

#include <glib.h>

typedef struct Workers Workers;

Workers *workers_new(GFunc work, gpointer context, int max_threads);
/* One of them will call `work(item, context)`, or the caller does if none can be started. `item` is
 * not NULL. */
void workers_push(Workers *workers, gpointer item);
/* Waits for every item, and frees the workers. */
void workers_finish(Workers *workers);

#endif
