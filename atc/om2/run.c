/* om2 run: one run, from input files to output files. */
#include "atc/om2/command.h"
#include "atc/runner/runner.h"
#include "atc/runner/tensor_file.h"
#include "graph/error.h"
#include "package/shape_text.h"

#include <errno.h>
#include <stdio.h>

static bool write_outputs(const Runner *runner, const char *folder, FileFormat wanted,
                          GError **error)
{
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return compile_error(error, COMPILE_ERROR_FILE,
                             "cannot create the folder %s: %s\n  hint: choose another --output-dir",
                             folder, g_strerror(errno));

    for (size_t i = 0; i < om2_output_count(runner->model); i++) {
        const Om2Port *port = om2_output(runner->model, i);
        FileFormat format = file_format_for(port, wanted);
        g_autofree char *file = g_strdup_printf("output_%zu.%s", i, file_format_name(format));
        g_autofree char *path = g_build_filename(folder, file, NULL);
        const Om2Tensor *output = &runner->outputs[i];
        g_auto(OnnxValue) value = buffer_as_value(port, output);
        if (!value_file_write(path, format, port->name, &value, error))
            return false;
        g_autofree char *name = printable(port->name, false);
        printf("%s: \"%s\" ", path, name);
        if (output->kind == OM2_KIND_SEQUENCE)
            printf("sequence of %u %s\n", value.tensors->len, om2_type_name(port->type));
        else
            puts(value.tensors ? shape_text(output->type, output->rank, output->shape).text
                               : "empty");
    }
    return true;
}

bool command_run(char **arguments, GError **error)
{
    g_auto(RunnerOptions) options = { .runs_once = true };
    g_autofree char *folder = NULL;
    g_autofree char *format_name = NULL;
    const GOptionEntry entries[] = {
        runner_input_option(&options),
        runner_input_shape_option(&options),
        { "output-dir", 0, 0, G_OPTION_ARG_FILENAME, &folder,
          "Where to write the outputs; created if need be", "DIR" },
        { "output-format", 0, 0, G_OPTION_ARG_STRING, &format_name,
          "The outputs' format (default: npy)", "npy|pb|bin" },
        runner_threads_option(&options),
        { 0 },
    };
    const Usage usage = {
        .summary = "Runs the model once, and writes DIR/output_N.EXT for each output in order.",
        .details = "Files without a NAME fill the remaining inputs in order. Sequences and\n"
                   "optionals are always .pb files; an optional input without one is empty.\n\n"
                   "Example:\n"
                   "  om2 run model.om2 --input=ids.npy --input=mask=m.npy --output-dir=out\n",
        .options = entries,
    };
    g_autofree char *package = parse_command_line(arguments, &usage, error);
    if (!package)
        return false;
    if (!folder || !folder[0])
        return compile_error(error, COMPILE_ERROR_OPTION,
                             "the outputs have nowhere to go\n  hint: add --output-dir=DIR");
    FileFormat format = FORMAT_NPY;
    if (format_name && !file_format_from_name(format_name, &format))
        return compile_error(error, COMPILE_ERROR_OPTION,
                             "--output-format=%s: no such format\n  hint: use npy, pb or bin",
                             format_name);

    g_autoptr(Runner) runner = runner_new(package, &options, error);
    return runner && runner_run(runner, error) && write_outputs(runner, folder, format, error);
}
