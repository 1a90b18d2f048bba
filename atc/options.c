#include "atc/options.h"

#include "atc/output_files.h"
#include "atc/verify.h"
#include "emit/folder.h"
#include "frontend/onnx.h"
#include "frontend/spelling.h"
#include "frontend/yaml.h"
#include "graph/custom_ops.h"
#include "package/target.h"

#include <errno.h>
#include <unistd.h>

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

static bool choose_layout(Job *job, const char *format, GError **error)
{
    static const char *const formats[] = { "ND",    "NCHW", "NHWC", "NCDHW",
                                           "NDHWC", "HWCN", "CHWN", NULL };
    g_autofree char *name = g_ascii_strup(format ? format : "ND", -1);
    job->layout = g_str_equal(name, "NCHW")   ? LAYOUT_NCHW
                  : g_str_equal(name, "NHWC") ? LAYOUT_NHWC
                                              : LAYOUT_UNSTATED;
    return g_strv_contains(formats, name) ||
           flag_error(error, "--input_format=%s is not supported\n  hint: use NCHW, NHWC or ND",
                      escaped_name(format));
}

static bool has_architecture(const Machine *machine, const char *architecture)
{
    return g_str_equal(target_architecture(machine_target(machine)), architecture);
}

/* `cpu` is the value of --host_env_cpu, or NULL. */
static const Machine *find_machine(Job *job, const char *soc, const char *cpu, GError **error)
{
    g_autofree char *name = g_strdelimit(g_ascii_strdown(soc, -1), "_", '-');
    const Machine *machine = machine_for_target(name);
    bool is_ascend = g_str_has_prefix(name, "ascend");
    if (is_ascend)
        job->ascend_name = flags_get(job->flags, "soc_version");
    if (is_ascend || g_str_equal(name, "native")) {
        machine = machine_tuned_here(target_name(target_native()));
        if (cpu && !has_architecture(machine, cpu))
            machine = machine_for_target(g_str_equal(cpu, "aarch64") ? "aarch64" : "x86-64");
    }
    if (!machine)
        (void)flag_error(error, "--soc_version=%s is not a target\n  hint: use %s",
                         escaped_name(soc), flag_find("soc_version")->help);
    else if (cpu && !has_architecture(machine, cpu))
        (void)flag_error(error, "--soc_version=%s is not --host_env_cpu=%s\n  hint: keep one", soc,
                         cpu);
    else
        return machine;
    return NULL;
}

static bool choose_machines(Job *job, const Flags *flags, GError **error)
{
    const char *cpu = flags_get(flags, "host_env_cpu"), *system = flags_get(flags, "host_env_os");
    if (system && g_ascii_strcasecmp(system, "linux") != 0)
        return flag_error(error, "--host_env_os=%s cannot be honoured\n  hint: use linux",
                          escaped_name(system));
    g_auto(GStrv) names = split_list(flags_get(flags, "soc_version"), ",");
    const Machine *by_target[TARGET_COUNT] = { 0 };
    for (guint i = 0; i < MAX(g_strv_length(names), 1); i++) {
        const Machine *machine = find_machine(job, names[i] ? names[i] : "native", cpu, error);
        if (!machine)
            return false;
        const Machine **place = &by_target[machine_target(machine)];
        if (*place && *place != machine)
            return flag_error(error,
                              "--soc_version has %s and %s, which need the same instructions\n"
                              "  hint: keep one",
                              (*place)->name, machine->name);
        *place = machine;
    }
    for (Target target = 0; target < TARGET_COUNT; target++) {
        if (!by_target[target])
            continue;
        job->machines[job->machine_count++] = by_target[target];
        if (!job->machine || target_runs_here(target, NULL))
            job->machine = by_target[target];
    }
    return true;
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

/* Beside a target of another architecture, $CC is that one's compiler. */
Toolchain toolchain_for(const Job *job, const Machine *machine)
{
    const char *here = target_architecture(target_native());
    bool is_foreign = !has_architecture(machine, here), has_foreign = false;
    for (guint i = 0; i < job->machine_count; i++)
        has_foreign |= !has_architecture(job->machines[i], here);
    const char *command = g_getenv(has_foreign && !is_foreign ? "CC_FOR_BUILD" : "CC");
    if (!command || !*command)
        command = !is_foreign                            ? "cc"
                  : has_architecture(machine, "aarch64") ? "aarch64-linux-gnu-gcc"
                                                         : "x86_64-linux-gnu-gcc";
    return (Toolchain){ command, job->toolchain.jobs };
}

static bool choose_toolchain(Job *job, const char *jobs, GError **error)
{
    gint64 count = g_get_num_processors();
    if (jobs && !g_ascii_string_to_signed(jobs, 10, 1, MAX_JOBS, &count, NULL))
        return compile_error(error, COMPILE_ERROR_OPTION,
                             "--jobs=%s is not a count\n  hint: give a number from 1 to %d", jobs,
                             MAX_JOBS);
    job->toolchain.jobs = (int)count;
    job->toolchain = toolchain_for(job, job->machine);
    return true;
}

static bool name_package(Job *job, const char *name, GError **error)
{
    bool has_extension = g_str_has_suffix(name, ".om2") || g_str_has_suffix(name, ".om");
    job->output = g_strconcat(name, has_extension ? "" : ".om", NULL);
    if (g_str_has_suffix(name, "/") || g_file_test(job->output, G_FILE_TEST_IS_DIR))
        return compile_error(error, COMPILE_ERROR_OPTION,
                             "--output=%s is a folder\n  hint: add the package's name to it", name);
    return true;
}

static bool name_folder(Job *job, const char *name, GError **error)
{
    job->output = g_strdup(name);
    return folder_may_be_written(name) ||
           flag_error(error,
                      "--output=%s exists, and is neither an empty folder nor one that "
                      "--emit=c wrote\n  hint: name a new folder",
                      name);
}

/* Found out now, rather than after the work is done. */
static bool choose_output(Job *job, const char *name, GError **error)
{
    if (!(job->emits_c ? name_folder : name_package)(job, name, error))
        return false;
    /* Missing folders are made once there is something to put in them. */
    g_autofree char *folder = job->emits_c ? g_strdup(name) : g_path_get_dirname(job->output);
    while (access(folder, F_OK) != 0 && errno == ENOENT && !g_str_equal(folder, ".")) {
        g_autofree char *inner = folder;
        folder = g_path_get_dirname(inner);
    }
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR) || access(folder, W_OK | X_OK) != 0)
        return flag_error(error,
                          "--output=%s: %s is not a folder that may be written\n"
                          "  hint: choose another place",
                          name, folder);
    return !is_same_file(job->model, job->output) ||
           flag_error(error, "--output=%s is the model itself\n  hint: choose another name", name);
}

static const char *require(const Job *job, const char *name, GError **error)
{
    static const char *const examples[] = {
        [MODE_COMPILE] = "--model=model.onnx --output=model.om2",
        [MODE_JSON] = "--mode=1 --om=model.om --json=model.json",
        [MODE_CHECK] = "--mode=3 --model=model.onnx",
        [MODE_DUMP_JSON] = "--mode=5 --om=dump.yaml --json=dump.json",
        [MODE_DESCRIBE] = "--mode=6 --om=model.om",
    };
    const char *value = flags_get(job->flags, name);
    if (!value)
        (void)flag_error(error, "--%s is missing\n  hint: atc %s", name, examples[job->mode]);
    return value;
}

static bool choose_files(Job *job, GError **error)
{
    const char *framework = flags_get(job->flags, "framework");
    framework = g_strcmp0(framework, "-1") == 0 ? NULL : framework;
    bool takes_model = job->mode == MODE_COMPILE || job->mode == MODE_CHECK;
    job->model = require(job, takes_model ? "model" : "om", error);
    if (!job->model || job->mode == MODE_DESCRIBE)
        return job->model != NULL;
    /* Only scripts for Ascend give the framework, and only they expect a report unasked. */
    if (!job->check_report && (framework || job->mode == MODE_CHECK))
        job->check_report = "check_result.json";
    if (job->mode == MODE_CHECK)
        return choose_reader(job, framework, error);

    const char *output = require(job, takes_model ? "output" : "json", error);
    if (takes_model || !output)
        return output && choose_reader(job, framework, error) && choose_output(job, output, error);
    job->output = g_strdup(output);
    bool is_package = g_str_has_suffix(job->model, ".om") || g_str_has_suffix(job->model, ".om2");
    return is_package || choose_reader(job, framework, error);
}

static bool check_emitted_c(const Job *job, GError **error)
{
    if (job->machine_count > 1)
        return flag_error(error,
                          "--emit=c is for one target, but --soc_version has %u\n"
                          "  hint: write a folder for each, and choose with NAME_runs_here()",
                          job->machine_count);
    const char *other = wants_verification(job)                         ? "verify"
                        : flags_is_on(job->flags, "display_model_info") ? "display_model_info"
                                                                        : NULL;
    return !other || flag_error(error,
                                "--%s needs a package, which --emit=c does not write\n"
                                "  hint: run it without --emit, which gives the same kernels",
                                other);
}

bool job_from_flags(Job *job, const Flags *flags, GString *notes, GError **error)
{
    *job = (Job){ .flags = flags,
                  .notes = notes,
                  .dump_folder = flags_get(flags, "dump_graph"),
                  .check_report = flags_get(flags, "check_report") };
    if (!flags_check(flags, notes, error))
        return false;
    const char *mode = flags_get(flags, "mode");
    job->mode = mode ? (Mode)g_ascii_digit_value(*mode) : MODE_COMPILE;
    job->emits_c = job->mode == MODE_COMPILE && g_strcmp0(flags_get(flags, "emit"), "c") == 0;
    return choose_files(job, error) && choose_gears(job, flags, error) &&
           choose_layout(job, flags_get(flags, "input_format"), error) &&
           choose_machines(job, flags, error) && choose_weight_format(job, flags, error) &&
           choose_toolchain(job, flags_get(flags, "jobs"), error) &&
           (!job->emits_c || check_emitted_c(job, error));
}

GStrv recorded_options(const Job *job)
{
    static const char *const names[] = {
        "input_shape",  "input_shape_range", "dynamic_batch_size", "dynamic_image_size",
        "dynamic_dims", "input_format",      "input_fp16_nodes",   "out_nodes",
        "output_type",  "precision_mode",    "weight_type",        "enable_single_stream",
    };
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *value = flags_get(job->flags, names[i]);
        g_autofree char *option = value ? g_strconcat(names[i], "=", value, NULL) : NULL;
        if (option)
            g_strv_builder_add(options, option);
    }
    if (flags_get(job->flags, "insert_op_conf"))
        g_strv_builder_add(options, "aipp_mode=static");
    return g_strv_builder_end(options);
}

void job_clear(Job *job)
{
    g_clear_pointer(&job->output, g_free);
    g_clear_pointer(&job->custom_ops, custom_ops_unref);
}
