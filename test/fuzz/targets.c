#include "test/fuzz/targets.h"

#include "atc/job_file.h"
#include "atc/model_json.h"
#include "atc/runner/npy.h"
#include "atc/variants.h"
#include "frontend/files.h"
#include "frontend/onnx.h"
#include "frontend/yaml.h"

#include <unistd.h>

/* What flags, job files and AIPP configs are applied to. */
static const char pictures_model[] = "inputs:\n"
                                     "  x: {type: f32, shape: [n, 3, h, w]}\n"
                                     "  grey: {type: f32, shape: [1, 8, 8, 1]}\n"
                                     "  'mask:0': {type: i64, shape: [n, 4]}\n"
                                     "nodes:\n"
                                     "- {name: relu, out: y, op: Relu, in: [x]}\n"
                                     "- {name: add, out: z, op: Add, in: [grey, grey]}\n"
                                     "outputs: [y, z, 'mask:0']\n";

/* ASan cannot see a read past the end of a mapping, so the linker sends GLib's function here. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__attribute__((visibility("default"))) GBytes *__wrap_g_mapped_file_get_bytes(GMappedFile *file)
{
    return g_bytes_new(g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
}

static void set_flag(Flags *flags, const char *name, const char *value)
{
    flags_set(flags, flag_find(name), value);
}

/* What --mode=1 does, and then a compilation up to the end of the passes. */
static bool optimise(const Job *job, Graph *source, GError **error)
{
    json_decref(model_to_json(source, false, NULL));
    g_autoptr(GPtrArray) attributes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) variants = optimise_variants(job, source, attributes, error);
    return variants != NULL;
}

static bool read_model(Graph *(*read)(const char *, GError **), const char *path, GError **error)
{
    g_autoptr(Flags) flags = flags_new();
    g_autoptr(GString) notes = g_string_new(NULL);
    Job job = { .flags = flags, .notes = notes, .model = path, .read = read };
    g_autoptr(Graph) source = read(path, error);
    return source && optimise(&job, source, error);
}

/* Paths that the input chose are dropped. `aipp_config` may be NULL. */
static bool apply_flags(Flags *flags, const char *aipp_config, GError **error)
{
    const Flag *flag = NULL;
    for (int i = 0; (flag = atc_option_info(i)); i++) {
        if (flag_is_path(flag))
            flags_set(flags, flag, NULL);
    }
    set_flag(flags, "model", "pictures.yaml");
    set_flag(flags, "om", "pictures.yaml");
    set_flag(flags, "output", "unwritten");
    set_flag(flags, "json", "unwritten");
    set_flag(flags, "insert_op_conf", aipp_config);

    g_autoptr(GString) notes = g_string_new(NULL);
    g_auto(Job) job = { 0 };
    g_autoptr(Graph) source = yaml_parse(pictures_model, NULL);
    bool is_valid = job_from_flags(&job, flags, notes, error);
    job.check_report = NULL;
    job.read = yaml_read;
    if (is_valid && optimise(&job, source, error))
        return true;
    flags_hint_at_slip(flags, *error);
    return false;
}

static bool fuzz_onnx(const char *path, GError **error)
{
    return read_model(onnx_read, path, error);
}

static bool fuzz_air(const char *path, GError **error)
{
    return read_model(air_read, path, error);
}

/* A job file, or else a graph. */
static bool fuzz_yaml(const char *path, GError **error)
{
    g_autoptr(Flags) overrides = flags_new();
    g_autoptr(GPtrArray) jobs = job_file_read(path, overrides, NULL);
    return jobs ? apply_flags(jobs->pdata[jobs->len - 1], NULL, error)
                : read_model(yaml_read, path, error);
}

static bool fuzz_aipp(const char *path, GError **error)
{
    g_autoptr(Flags) flags = flags_new();
    set_flag(flags, "input_shape", "x:-1,3,8,8");
    return apply_flags(flags, path, error);
}

static bool fuzz_npy(const char *path, GError **error)
{
    g_autoptr(GBytes) file = map_file(path, error);
    g_autoptr(Tensor) tensor = npy_parse(file, OM2_BF16, error);
    return tensor != NULL;
}

/* Each line is an argument. Job files count here too, as graphs far outnumber them in YAML. */
static bool fuzz_flags(const char *path, GError **error)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error))
        return false;
    if (*text != '-')
        return fuzz_yaml(path, error);
    g_auto(GStrv) arguments = g_strsplit(g_strchomp(text), "\n", -1);
    g_autoptr(Flags) flags = flags_new();
    return flags_set_arguments(flags, (int)g_strv_length(arguments), (const char **)arguments,
                               error) &&
           apply_flags(flags, NULL, error);
}

const FuzzTarget fuzz_targets[] = {
    { "onnx", fuzz_onnx, true },    { "air", fuzz_air, true },
    { "yaml", fuzz_yaml, false },   { "aipp", fuzz_aipp, false },
    { "npy", fuzz_npy, false },     { "package", fuzz_package, false },
    { "flags", fuzz_flags, false }, { 0 },
};

bool fuzz_one(const FuzzTarget *target, const char *folder, const void *data, size_t size)
{
    g_autofree char *path = g_build_filename(folder, ".fuzz-input", NULL);
    g_autoptr(GError) error = NULL;
    /* A crash leaves one behind, which GLib would not truncate. */
    unlink(path);
    if (!g_file_set_contents_full(path, data, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0666, &error))
        g_error("%s", error->message);
    bool is_accepted = target->read(path, &error);
    unlink(path);
    g_assert_true(is_accepted == !error);
    if (error && (!*error->message || g_str_has_prefix(error->message, "internal error")))
        g_error("refused with \"%s\"", error->message);
    return is_accepted;
}
