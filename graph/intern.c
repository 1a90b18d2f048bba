#include "graph/intern.h"

#include <glib.h>

const char *intern_text(const char *text)
{
    enum { BLOCK_BYTES = 1 << 16 };
    static GMutex lock;
    static GStringChunk *texts;
    if (!text)
        return NULL;
    g_mutex_lock(&lock);
    if (!texts)
        texts = g_string_chunk_new(BLOCK_BYTES);
    const char *interned = g_string_chunk_insert_const(texts, text);
    g_mutex_unlock(&lock);
    return interned;
}
