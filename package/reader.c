#include "package/reader.h"

#include "package/format.h"
#include "package/meta_reader.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_only_strings(const Json *manifest, const char *key)
{
    const Json *list = member_of(manifest, key);
    for (size_t i = 0; i < list->count; i++) {
        if (!item_of(list, i)->string)
            return false;
    }
    return true;
}

static bool read_manifest(Package *package, Failure *failure)
{
    ZipEntry entry;
    if (!zip_directory_find(&package->directory, ENTRY_MANIFEST, &entry, failure))
        return false;
    if (!zip_entry_matches_crc(&entry))
        return failed_as_damaged(failure, ENTRY_MANIFEST " fails its checksum");
    package->manifest = parse_json(entry.contents, ENTRY_MANIFEST, failure);
    if (!package->manifest)
        return false;

    int64_t version = member_of(package->manifest, "format_version")->integer;
    if (version < 1)
        return failed(failure, OM2_BAD_PACKAGE,
                      "not an OM2 package: " ENTRY_MANIFEST " has no format_version");
    if (version > PACKAGE_FORMAT_VERSION)
        return failed(failure, OM2_UNSUPPORTED,
                      "the package has format version %lld, but this runtime reads up to %d\n"
                      "  hint: update the runtime, or compile the model with atc " ATC_VERSION,
                      (long long)version, PACKAGE_FORMAT_VERSION);
    if (!has_only_strings(package->manifest, "targets") ||
        !has_only_strings(package->manifest, "options"))
        return failed_as_damaged(failure, ENTRY_MANIFEST " has an impossible value");
    return true;
}

static bool verify(Span bytes, const Json *expected, const char *name, Failure *failure)
{
    return (expected->string &&
            strcmp(checksum_of(bytes.data, bytes.size).text, expected->string) == 0) ||
           failed_as_damaged(failure, "%s fails its checksum", name);
}

/* The weights wait until the target is known. */
static bool verify_checksums(const Package *package, Failure *failure)
{
    const Json *checksums = member_of(package->manifest, "checksums");
    for (size_t i = 0; checksums->kind == IS_OBJECT && i < checksums->count; i++) {
        const Json *expected = item_of(checksums, i);
        ZipEntry entry;
        if (!zip_directory_find(&package->directory, expected->key, &entry, failure) ||
            (strcmp(expected->key, ENTRY_WEIGHTS) != 0 &&
             !verify(entry.contents, expected, expected->key, failure)))
            return false;
    }
    return true;
}

static bool verify_all_weights(const Package *package, Failure *failure)
{
    const Json *expected = member_of(member_of(package->manifest, "checksums"), ENTRY_WEIGHTS);
    return verify(package->weights, expected, ENTRY_WEIGHTS, failure);
}

/* Only a package of several targets lists the parts. */
static bool verify_used_weights(const Package *package, Failure *failure)
{
    const Json *lists = member_of(package->manifest, MANIFEST_WEIGHT_PARTS);
    if (lists == &no_json)
        return verify_all_weights(package, failure);
    const Json *parts = item_of(lists, package->model);
    Span weights = package->weights;
    for (size_t i = 0; i < parts->count; i++) {
        const Json *part = item_of(parts, i);
        size_t offset = (size_t)item_of(part, 0)->integer, size = (size_t)item_of(part, 1)->integer;
        if (offset > weights.size || size > weights.size - offset)
            return failed_as_damaged(failure, ENTRY_MANIFEST " lists weights that are not there");
        if (!verify((Span){ weights.data + offset, size }, item_of(part, 2), ENTRY_WEIGHTS,
                    failure))
            return false;
    }
    return true;
}

bool package_verify_other_weights(const Package *package, Failure *failure)
{
    return member_of(package->manifest, MANIFEST_WEIGHT_PARTS) == &no_json ||
           verify_all_weights(package, failure);
}

/* The only way to an entry, so that nothing is used that has no checksum. */
bool package_entry(const Package *package, const char *name, Span *contents, Failure *failure)
{
    if (!member_of(member_of(package->manifest, "checksums"), name)->string)
        return failed_as_damaged(failure, ENTRY_MANIFEST " does not list %s", name);
    ZipEntry entry;
    if (!zip_directory_find(&package->directory, name, &entry, failure))
        return false;
    *contents = entry.contents;
    return true;
}

static Json *read_json(const Package *package, const char *name, Failure *failure)
{
    Span text;
    return package_entry(package, name, &text, failure) ? parse_json(text, name, failure) : NULL;
}

static bool target_at(const Package *package, size_t model, Target *target)
{
    const Json *targets = member_of(package->manifest, "targets");
    const char *name = item_of(targets, model)->string;
    return name && target_from_name(name, target);
}

static void choose_model(Package *package)
{
    size_t count = member_of(package->manifest, "targets")->count;
    Target best = TARGET_X86_64, target = TARGET_X86_64;
    for (size_t i = 0; i < count; i++) {
        if (target_at(package, i, &target) && target >= best && target_runs_here(target, NULL)) {
            best = target;
            package->model = i;
        }
    }
}

static bool read_meta(Package *package, Failure *failure)
{
    choose_model(package);
    package->meta_json = read_json(package, model_entry(package->model, ENTRY_META).text, failure);
    return package->meta_json && meta_read(package->meta_json, &package->meta, failure);
}

static bool read_weights(Package *package, Failure *failure)
{
    if (!package_entry(package, ENTRY_WEIGHTS, &package->weights, failure))
        return false;
    if (package->weights.size != package->meta.weight_bytes)
        return failed_as_damaged(failure, "it has %zu bytes of weights instead of %zu",
                                 package->weights.size, package->meta.weight_bytes);
    return verify_used_weights(package, failure);
}

bool package_open_memory(Span bytes, Package *package, Failure *failure)
{
    *package = (Package){ 0 };
    if (zip_directory_open(bytes, &package->directory, failure) &&
        read_manifest(package, failure) && verify_checksums(package, failure) &&
        read_meta(package, failure) && read_weights(package, failure))
        return true;
    package_close(package);
    return false;
}

static bool map_descriptor(int descriptor, Span *mapping, Failure *failure)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0) {
        failure_from_errno(failure, OM2_BAD_FILE, "cannot examine the file");
        return false;
    }
    if (!S_ISREG(status.st_mode))
        return failed(failure, OM2_BAD_FILE,
                      "not a regular file\n  hint: name the package that atc wrote");
    if (status.st_size == 0)
        return failed_as_damaged(failure, "the file is empty");

    size_t size = (size_t)status.st_size;
    void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED) {
        failure_from_errno(failure, OM2_BAD_FILE, "cannot map the file");
        return false;
    }
    /* What is not yet cached is then read into huge pages, where the file system can. */
    madvise(data, size, MADV_HUGEPAGE);
    *mapping = (Span){ data, size };
    return true;
}

static void unmap(Span mapping)
{
    if (mapping.data)
        munmap((void *)mapping.data, mapping.size);
}

bool package_open_file(const char *path, Package *package, Failure *failure)
{
    *package = (Package){ 0 };
    /* Without O_NONBLOCK, opening a pipe would wait instead of being refused. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        failure_from_errno(failure, OM2_BAD_FILE, "cannot open the file");
        if (failure->status == OM2_BAD_FILE)
            failure_append(failure, "\n  hint: check its path; atc --output=NAME writes NAME.om");
        return false;
    }
    Span mapping = { 0 };
    bool opened = map_descriptor(descriptor, &mapping, failure) &&
                  package_open_memory(mapping, package, failure);
    close(descriptor);
    if (opened)
        package->mapping = mapping;
    else
        unmap(mapping);
    return opened;
}

void package_close(Package *package)
{
    free_json(package->manifest);
    free_json(package->meta_json);
    meta_clear(&package->meta);
    unmap(package->mapping);
    *package = (Package){ 0 };
}

bool package_native_library(const Package *package, Span *library, Failure *failure)
{
    Target target = TARGET_COUNT;
    FeatureList missing = { "" };
    bool is_known = target_at(package, package->model, &target);
    if (is_known && target_runs_here(target, &missing))
        return package_entry(package, library_entry(package->model, target).text, library, failure);
    return failed(failure, OM2_UNSUPPORTED,
                  "the package was compiled for %s%s%s\n"
                  "  hint: compile the model with --soc_version=%s",
                  is_known ? target_name(target) : "a target that this runtime does not know",
                  is_known ? ", but this machine lacks " : "", missing.text,
                  target_name(target_native()));
}

Json *package_read_debug(const Package *package, Failure *failure)
{
    return read_json(package, model_entry(package->model, ENTRY_DEBUG).text, failure);
}
