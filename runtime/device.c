#include "runtime/device.h"

#include <stdlib.h>

Stream *device_stream(Device *device, int32_t number, const char *key)
{
    for (const NamedStream *named = device->streams; named; named = named->next) {
        if (named->number == number && strcmp(named->key, key) == 0)
            return named->stream;
    }
    size_t key_size = strlen(key) + 1;
    NamedStream *named = malloc(sizeof *named + key_size);
    Stream *stream = named ? stream_new() : NULL;
    if (!stream) {
        free(named);
        return NULL;
    }
    *named = (NamedStream){ device->streams, stream, number };
    memcpy(named->key, key, key_size);
    device->streams = named;
    ++*(*key ? &device->counts.attached_streams : &device->counts.framework_streams);
    return stream;
}

/* A node ends on its framework stream, after its attached ones. */
void device_synchronize(const Device *device)
{
    for (const NamedStream *named = device->streams; named; named = named->next) {
        if (!*named->key)
            stream_synchronize(named->stream);
    }
}

void device_clear(Device *device)
{
    for (NamedStream *named = device->streams, *next; named; named = next) {
        next = named->next;
        stream_free(named->stream);
        free(named);
    }
    pools_clear(&device->pools);
    *device = (Device){ .services = device->services, .counts.framework_streams = 1 };
}
