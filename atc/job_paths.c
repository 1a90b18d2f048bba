#include "atc/job_paths.h"

#include "atc/output_files.h"
#include "emit/folder.h"
#include "frontend/onnx.h"
#include "frontend/yaml.h"

#include <errno.h>
#include <unistd.h>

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
        return flag_error(error,
                          "--framework=%s is not supported\n"
                          "  hint: export the model to ONNX (--framework=5) or AIR (1)",
                          framework);
    return flag_error(error,
                      "%s: its extension does not say what format it is in\n"
                      "  hint: name it .onnx, .air or .yaml, or pass --framework=5 for ONNX or "
                      "1 for AIR",
                      job->model);
}

static bool name_package(Job *job, const char *name, GError **error)
{
    bool has_extension = g_str_has_suffix(name, ".om2") || g_str_has_suffix(name, ".om");
    job->output = g_strconcat(name, has_extension ? "" : ".om", NULL);
    if (g_str_has_suffix(name, "/") || g_file_test(job->output, G_FILE_TEST_IS_DIR))
        return flag_error(error, "--output=%s is a folder\n  hint: add the package's name to it",
                          name);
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

bool choose_paths(Job *job, GError **error)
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
