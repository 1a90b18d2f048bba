/* A context's device: the streams and argument pools that its device nodes share.
 *
 * Framework stream 0 is the calling thread, and is NULL here. The others start when first wanted.
 */
#ifndef RUNTIME_DEVICE_H
#define RUNTIME_DEVICE_H

#include "om2_abi.h"
#include "runtime/argument_pools.h"
#include "runtime/stream.h"

/* A framework stream has a number and no key. An attached one has its sub-model's number. */
typedef struct NamedStream NamedStream;
struct NamedStream {
    NamedStream *next;
    Stream *stream;
    int32_t number;
    char key[];
};

typedef struct Recording Recording;

typedef struct Device {
    const Om2Services *services;
    ArgumentPools pools;
    NamedStream *streams;
    /* The first whose kernel has failed. Until it is cleared, kernels are skipped. */
    Recording *_Atomic faulty;
    Om2CustomCounts counts;
} Device;

/* `key` is "" for a framework stream. NULL if it cannot be started. */
Stream *device_stream(Device *device, int32_t number, const char *key);
void device_synchronize(const Device *device);
void device_clear(Device *device);

#endif
