#include "package/reader.h"

#include "package/format.h"
#include "package/json_parser.h"
#include "package/meta_reader.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_only_strings(const json_t *manifest, const char *key)
{
    const json_t *list = json_object_get(manifest, key);
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!json_is_string(json_array_get(list, i)))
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

    json_int_t version = json_integer_value(json_object_get(package->manifest, "format_version"));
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

static bool verify_checksums(const Package *package, Failure *failure)
{
    const char *name;
    json_t *expected;
    json_object_foreach(json_object_get(package->manifest, "checksums"), name, expected)
    {
        ZipEntry entry;
        if (!zip_directory_find(&package->directory, name, &entry, failure))
            return false;
        Checksum actual = checksum_of(entry.contents.data, entry.contents.size);
        if (!json_is_string(expected) || strcmp(actual.text, json_string_value(expected)) != 0)
            return failed_as_damaged(failure, "%s fails its checksum", name);
    }
    return true;
}

/* The only way to an entry, so that nothing is used that verify_checksums() passed over. */
bool package_entry(const Package *package, const char *name, Span *contents, Failure *failure)
{
    if (!json_object_get(json_object_get(package->manifest, "checksums"), name))
        return failed_as_damaged(failure, ENTRY_MANIFEST " does not list %s", name);
    ZipEntry entry;
    if (!zip_directory_find(&package->directory, name, &entry, failure))
        return false;
    *contents = entry.contents;
    return true;
}

static json_t *read_json(const Package *package, const char *name, Failure *failure)
{
    Span text;
    return package_entry(package, name, &text, failure) ? parse_json(text, name, failure) : NULL;
}

static bool target_at(const Package *package, size_t model, Target *target)
{
    const json_t *targets = json_object_get(package->manifest, "targets");
    const char *name = json_string_value(json_array_get(targets, model));
    return name && target_from_name(name, target);
}

static void choose_model(Package *package)
{
    size_t count = json_array_size(json_object_get(package->manifest, "targets"));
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
    return true;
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
        return failed(failure, OM2_BAD_FILE, "not a regular file");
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
    json_decref(package->manifest);
    json_decref(package->meta_json);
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

json_t *package_read_debug(const Package *package, Failure *failure)
{
    return read_json(package, model_entry(package->model, ENTRY_DEBUG).text, failure);
}
