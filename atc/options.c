#include "atc/options.h"

#include "frontend/onnx.h"
#include "frontend/spelling.h"
#include "frontend/yaml.h"
#include "package/target.h"

#include <glib/gstdio.h>
#include <sys/stat.h>

enum { MAX_JOBS = 1024 };

bool choose_reader(Job *job, const char *framework, GError **error)
{
    static const struct {
        const char *extension, *framework;
        Graph *(*read)(const char *path, GError **error);
    } readers[] = {
        { ".onnx", "5", onnx_read },
        { ".air", "1", air_read },
        { ".yaml", NULL, yaml_read },
        { ".yml", NULL, yaml_read },
    };
    g_autofree char *name = g_ascii_strdown(job->model, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++) {
        job->read = readers[i].read;
        if (framework ? g_strcmp0(framework, readers[i].framework) == 0
                      : g_str_has_suffix(name, readers[i].extension))
            return true;
    }
    if (framework)
        return compile_error(error, COMPILE_ERROR_OPTION,
                             "--framework=%s is not supported\n"
                             "  hint: export the model to ONNX (--framework=5) or AIR (1)",
                             framework);
    return compile_error(error, COMPILE_ERROR_OPTION,
                         "%s: its extension does not say what format it is in\n"
                         "  hint: name it .onnx, .air or .yaml, or pass --framework=5 for ONNX or "
                         "1 for AIR",
                         job->model);
}

static bool choose_gears(Job *job, const Flags *flags, GError **error)
{
    static const char *const names[] = {
        [GEARS_BATCH] = "dynamic_batch_size",
        [GEARS_IMAGE] = "dynamic_image_size",
        [GEARS_DIMS] = "dynamic_dims",
    };
    for (GearKind kind = GEARS_BATCH; kind <= GEARS_DIMS; kind++) {
        const char *text = flags_get(flags, names[kind]);
        if (!text)
            continue;
        if (job->gears.kind != GEARS_NONE)
            return flag_error(
                error,
                "--%s and --%s are both given\n  hint: keep one; --dynamic_dims can say either",
                job->gears.flag, names[kind]);
        job->gears = (GearOption){ kind, names[kind], text };
    }
    return true;
}

static bool has_architecture(const char *target, const char *architecture)
{
    return g_str_equal(target, "aarch64") == g_str_equal(architecture, "aarch64");
}

static bool choose_machine(Job *job, const Flags *flags, GError **error)
{
    const char *soc = flags_get(flags, "soc_version"), *cpu = flags_get(flags, "host_env_cpu"),
               *system = flags_get(flags, "host_env_os");
    if (system && g_ascii_strcasecmp(system, "linux") != 0)
        return flag_error(error, "--host_env_os=%s cannot be honoured\n  hint: use linux",
                          escaped_name(system));
    g_autofree char *written = g_strdelimit(g_ascii_strdown(soc ? soc : "native", -1), "_", '-');
    const char *target = written;
    if (g_str_has_prefix(target, "ascend"))
        job->ascend_name = soc;
    if (job->ascend_name || g_str_equal(target, "native")) {
        target = target_name(target_native());
        if (cpu && !has_architecture(target, cpu))
            target = g_str_equal(cpu, "aarch64") ? "aarch64" : "x86-64";
    }
    job->machine = machine_for_target(target);
    if (!job->machine)
        return flag_error(error, "--soc_version=%s is not a target\n  hint: use %s",
                          escaped_name(soc), flag_find("soc_version")->help);
    return !cpu || has_architecture(target, cpu) ||
           flag_error(error, "--soc_version=%s is not --host_env_cpu=%s\n  hint: keep one", soc,
                      cpu);
}

static bool choose_weight_format(Job *job, const Flags *flags, GError **error)
{
    enum { FIRST_HALF_MODE = 4 };
    static const char *const modes[] = {
        "must_keep_origin_dtype",
        "force_fp32",
        "allow_fp32_to_bf16",
        "allow_mix_precision_bf16",
        [FIRST_HALF_MODE] = "force_fp16",
        "allow_fp32_to_fp16",
        "allow_mix_precision",
        "allow_mix_precision_fp16",
        "cube_fp16in_fp32out",
        NULL,
    };
    const char *mode = flags_get(flags, "precision_mode"), *type = flags_get(flags, "weight_type");
    if (mode && !g_strv_contains(modes, mode))
        return flag_error(error, "--precision_mode=%s is not a mode\n  hint: %s",
                          escaped_name(mode),
                          spelling_hint(mode, modes, "use must_keep_origin_dtype or force_fp16"));
    if (type)
        job->weight_format = g_str_equal(type, "int8") ? WEIGHTS_I8 : WEIGHTS_I4;
    else if (mode && g_strv_contains(modes + FIRST_HALF_MODE, mode))
        job->weight_format = WEIGHTS_F16;
    return true;
}

static bool choose_toolchain(Job *job, const char *jobs, GError **error)
{
    const char *command = g_getenv("CC");
    gint64 count = g_get_num_processors();
    if (jobs && !g_ascii_string_to_signed(jobs, 10, 1, MAX_JOBS, &count, NULL))
        return compile_error(error, COMPILE_ERROR_OPTION,
                             "--jobs=%s is not a count\n  hint: give a number from 1 to %d", jobs,
                             MAX_JOBS);
    job->toolchain = (Toolchain){ command && *command ? command : "cc", (int)count };
    return true;
}

/* Found out now, rather than after the work is done. */
static bool choose_output(Job *job, const char *name, GError **error)
{
    bool has_extension = g_str_has_suffix(name, ".om2") || g_str_has_suffix(name, ".om");
    job->output = g_strconcat(name, has_extension ? "" : ".om", NULL);
    if (g_str_has_suffix(name, "/") || g_file_test(job->output, G_FILE_TEST_IS_DIR))
        return compile_error(error, COMPILE_ERROR_OPTION,
                             "--output=%s is a folder\n  hint: add the package's name to it", name);
    g_autofree char *folder = g_path_get_dirname(job->output);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return compile_error(error, COMPILE_ERROR_OPTION,
                             "--output=%s: there is no folder %s\n  hint: create it first", name,
                             folder);
    GStatBuf model, output;
    if (g_stat(job->model, &model) == 0 && g_stat(job->output, &output) == 0 &&
        model.st_dev == output.st_dev && model.st_ino == output.st_ino)
        return compile_error(error, COMPILE_ERROR_OPTION,
                             "--output=%s is the model itself\n  hint: choose another name", name);
    return true;
}

static bool require(const Flags *flags, const char *name, GError **error)
{
    return flags_get(flags, name) ||
           flag_error(error, "--%s is missing\n  hint: atc --model=model.onnx --output=model.om2",
                      name);
}

bool job_from_flags(Job *job, const Flags *flags, GError **error)
{
    *job = (Job){ .model = flags_get(flags, "model"),
                  .input_shape = flags_get(flags, "input_shape"),
                  .dump_folder = flags_get(flags, "dump_graph") };
    return require(flags, "model", error) && require(flags, "output", error) &&
           choose_reader(job, flags_get(flags, "framework"), error) &&
           choose_gears(job, flags, error) && choose_machine(job, flags, error) &&
           choose_weight_format(job, flags, error) &&
           choose_toolchain(job, flags_get(flags, "jobs"), error) &&
           choose_output(job, flags_get(flags, "output"), error);
}

void job_clear(Job *job)
{
    g_clear_pointer(&job->output, g_free);
}
