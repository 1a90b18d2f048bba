#include "atc/options.h"

#include "atc.h"
#include "frontend/onnx.h"
#include "frontend/yaml.h"

#include <glib/gstdio.h>
#include <sys/stat.h>

enum { MAX_JOBS = 1024 };

static const AtcOptionInfo options[OPTION_COUNT] = {
    [OPTION_MODEL] = { "model", "FILE", "The model: .onnx, or a .yaml graph" },
    [OPTION_OUTPUT] = { "output", "NAME",
                        "The package: NAME if it ends in .om2 or .om, else NAME.om" },
    [OPTION_FRAMEWORK] = { "framework", "5", "Read the model as ONNX, whatever its extension" },
    [OPTION_INPUT_SHAPE] = { "input_shape", "SHAPES",
                             "Fix or bound inputs' sizes: \"x:1~8,3,-1,-1;mask:1,128\"" },
    [OPTION_BATCH_GEARS] = { "dynamic_batch_size", "GEARS",
                             "Compile for just these batches: 1,2,4" },
    [OPTION_IMAGE_GEARS] = { "dynamic_image_size", "GEARS",
                             "... or these heights and widths: \"224,224;448,640\"" },
    [OPTION_DIMS_GEARS] = { "dynamic_dims", "GEARS",
                            "... or these values of each -1 in --input_shape: \"1,64;8,128\"" },
    [OPTION_SOC_VERSION] = { "soc_version", "TARGET",
                             "native (default), x86-64, x86-64-v3, x86-64-v4 or aarch64" },
    [OPTION_DUMP_GRAPH] = { "dump_graph", "DIR", "Write the graph there as YAML after each pass" },
    [OPTION_JOBS] = { "jobs", "N", "Run N C compilers at once (default: one per core)" },
};

const AtcOptionInfo *atc_option_info(int index)
{
    return index >= 0 && index < OPTION_COUNT ? &options[index] : NULL;
}

static bool choose_reader(Job *job, const char *framework, GError **error)
{
    g_autofree char *name = g_ascii_strdown(job->model, -1);
    bool is_yaml = g_str_has_suffix(name, ".yaml") || g_str_has_suffix(name, ".yml");
    job->read = !framework && is_yaml ? yaml_read : onnx_read;
    if (framework ? g_str_equal(framework, "5") : is_yaml || g_str_has_suffix(name, ".onnx"))
        return true;
    if (framework)
        return compile_error(error, COMPILE_ERROR_OPTION,
                             "--framework=%s is not supported\n"
                             "  hint: export the model to ONNX, which is --framework=5",
                             framework);
    return compile_error(error, COMPILE_ERROR_OPTION,
                         "%s: its extension does not say what format it is in\n"
                         "  hint: name it .onnx or .yaml, or pass --framework=5 for ONNX",
                         job->model);
}

static bool choose_gears(Job *job, char *const values[OPTION_COUNT], GError **error)
{
    for (GearKind kind = GEARS_BATCH; kind <= GEARS_DIMS; kind++) {
        Option option = OPTION_BATCH_GEARS + (kind - GEARS_BATCH);
        if (!values[option] || !*values[option])
            continue;
        if (job->gears.kind != GEARS_NONE)
            return compile_error(
                error, COMPILE_ERROR_OPTION,
                "--%s and --%s are both given\n  hint: keep one; --dynamic_dims can say either",
                job->gears.flag, options[option].name);
        job->gears = (GearOption){ kind, options[option].name, values[option] };
    }
    return true;
}

static bool choose_machine(Job *job, const char *target, GError **error)
{
    bool is_native = !target || g_str_equal(target, "native");
    job->machine = machine_for_target(is_native ? target_name(target_native()) : target);
    return job->machine || compile_error(error, COMPILE_ERROR_OPTION,
                                         "--soc_version=%s is not a target\n  hint: use %s", target,
                                         options[OPTION_SOC_VERSION].help);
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

bool job_from_options(Job *job, char *const values[OPTION_COUNT], GError **error)
{
    *job = (Job){ .model = values[OPTION_MODEL],
                  .input_shape = values[OPTION_INPUT_SHAPE],
                  .dump_folder = values[OPTION_DUMP_GRAPH] };
    for (Option option = OPTION_MODEL; option <= OPTION_OUTPUT; option++) {
        if (!values[option] || !*values[option])
            return compile_error(
                error, COMPILE_ERROR_OPTION,
                "--%s is missing\n  hint: atc --model=model.onnx --output=model.om2",
                options[option].name);
    }
    return choose_reader(job, values[OPTION_FRAMEWORK], error) &&
           choose_gears(job, values, error) &&
           choose_machine(job, values[OPTION_SOC_VERSION], error) &&
           choose_toolchain(job, values[OPTION_JOBS], error) &&
           choose_output(job, values[OPTION_OUTPUT], error);
}

void job_clear(Job *job)
{
    g_clear_pointer(&job->output, g_free);
}
