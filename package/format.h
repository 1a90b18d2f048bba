/* What the reader and the writer agree on: the version, the entries' names and the checksum. */
#ifndef PACKAGE_FORMAT_H
#define PACKAGE_FORMAT_H

#include "package/target.h"

#include <stdint.h>
#include <stdio.h>
#include <xxhash.h>

/* Redirects XXH3 to the library's variants that choose AVX2 or AVX-512 at run time. */
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>
#endif

enum { PACKAGE_FORMAT_VERSION = 1 };

#define ENTRY_MANIFEST "manifest.json"
#define ENTRY_WEIGHTS "data/constants/weights.bin"
#define ENTRY_PLUGIN_FOLDER "data/custom_ops/shared_libs/"
#define ENTRY_KERNEL_FOLDER_FORMAT "data/custom_ops/binaries_%s/"

#define MANIFEST_WEIGHT_PARTS "weight_parts"

/* These are in the folder that each target has. */
#define ENTRY_META "meta.json"
#define ENTRY_DEBUG "debug.json"
#define ENTRY_SOURCE_FOLDER "src/"

typedef struct EntryName {
    char text[96];
} EntryName;

/* `model` is the target's position in the manifest. */
static inline EntryName model_entry(size_t model, const char *name)
{
    EntryName entry;
    snprintf(entry.text, sizeof entry.text, "data/model_%zu/%s", model, name);
    return entry;
}

static inline EntryName library_entry(size_t model, Target target)
{
    char name[48];
    snprintf(name, sizeof name, "%s/libmodel.so", target_name(target));
    return model_entry(model, name);
}

/* As the manifest spells it. */
typedef struct Checksum {
    char text[17];
} Checksum;

static inline Checksum checksum_from_hash(uint64_t hash)
{
    Checksum checksum;
    snprintf(checksum.text, sizeof checksum.text, "%016llx", (unsigned long long)hash);
    return checksum;
}

static inline Checksum checksum_of(const void *data, size_t size)
{
    return checksum_from_hash(XXH3_64bits(data, size));
}

#endif
