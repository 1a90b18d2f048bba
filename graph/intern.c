#include "graph/intern.h"

#include <glib.h>
#include <pthread.h>

const char *intern_text(const char *text)
{
    enum { BLOCK_BYTES = 1 << 16 };
    /* Not a GMutex, which ThreadSanitizer cannot see. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static GStringChunk *texts;
    if (!text)
        return NULL;
    pthread_mutex_lock(&lock);
    if (!texts)
        texts = g_string_chunk_new(BLOCK_BYTES);
    const char *interned = g_string_chunk_insert_const(texts, text);
    pthread_mutex_unlock(&lock);
    return interned;
}
