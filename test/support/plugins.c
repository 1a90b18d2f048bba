#include "test/support/plugins.h"

enum { MAX_PORTS = 16, MAX_ELEMENTS = 256 };

ScratchFolder *folder;
static ScratchFolder *builds;

static void build_plugins(void)
{
    builds = scratch_folder_new();
    shell_succeeds(builds, "for name in host device; do\n"
                           "cc -O1 -shared -fPIC -I\"$ROOT/include\" "
                           "\"$ROOT/test/data/custom/$name.c\" -o $name.so\ndone");
}

static void remove_plugins(void)
{
    scratch_folder_free(builds);
}

static void set_up(void)
{
    g_unsetenv("ASCEND_CUSTOM_OPP_PATH");
    folder = scratch_folder_new();
    g_autofree char *quoted = g_shell_quote(builds);
    g_autofree char *script = g_strdup_printf("cp %s/*.so .", quoted);
    shell_succeeds(folder, script);
}

static void tear_down(void)
{
    scratch_folder_free(folder);
}

void add_plugin_fixtures(TCase *tests)
{
    tcase_add_unchecked_fixture(tests, build_plugins, remove_plugins);
    tcase_add_checked_fixture(tests, set_up, tear_down);
}

static const char *run_atc(const char *flags, const char *format, va_list arguments, bool succeeds)
{
    g_autofree char *graph = g_strdup_vprintf(format, arguments);
    g_autofree char *path = g_build_filename(folder, "m.yaml", NULL);
    ck_assert(g_file_set_contents(path, graph, -1, NULL));
    g_autofree char *script = g_strdup_printf(
        "%s atc --model=m.yaml --output=m --custom_op=host.so --custom_op=device.so %s %s",
        succeeds ? "" : "status=0;", flags, succeeds ? "" : "|| status=$?; test $status = 255");
    return shell_succeeds(folder, script);
}

const char *compile_graph(const char *flags, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *printed = run_atc(flags, format, arguments, true);
    va_end(arguments);
    return printed;
}

const char *refuse_graph(const char *flags, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *printed = run_atc(flags, format, arguments, false);
    va_end(arguments);
    return printed;
}

const char *inspect_package(void)
{
    return shell_succeeds(folder, "om2 inspect --tasks m.om");
}

Running start_package(const char *name, int threads)
{
    Running running = { 0 };
    g_autofree char *path = g_build_filename(folder, name, NULL);
    ck_assert_msg(om2_load_file(path, &running.model) == OM2_OK &&
                      om2_context_create(running.model, threads, &running.context) == OM2_OK,
                  "%s", om2_last_error());
    return running;
}

void stop_package(Running *running)
{
    om2_context_destroy(running->context);
    om2_unload(running->model);
}

static Om2Tensor parse_input(const Om2Port *port, char *text, float *elements)
{
    int64_t count = 0, shape[OM2_MAX_RANK];
    for (char *end = text; *g_strchug(text); text = end)
        elements[count++] = (float)g_ascii_strtod(text, &end);
    for (int axis = 0; axis < port->rank; axis++)
        count /= port->shape[axis] == OM2_OPEN ? 1 : port->shape[axis];
    for (int axis = port->rank; axis-- > 0;) {
        shape[axis] = port->shape[axis] == OM2_OPEN ? count : port->shape[axis];
        count = port->shape[axis] == OM2_OPEN ? 1 : count;
    }
    return om2_shaped_tensor(port, shape, elements);
}

static void append_output(GString *text, const Om2Tensor *tensor)
{
    int64_t count = 1;
    for (int axis = 0; axis < tensor->rank; axis++)
        count *= tensor->shape[axis];
    for (int64_t i = 0; i < count; i++)
        g_string_append_printf(text, "%s%g", i ? " " : "",
                               tensor->type == OM2_I32 ? (double)((int32_t *)tensor->data)[i]
                                                       : ((float *)tensor->data)[i]);
}

const char *run_numbers(const Running *running, const char *inputs)
{
    static float elements[MAX_PORTS][MAX_ELEMENTS];
    Om2Tensor in[MAX_PORTS], out[MAX_PORTS] = { 0 };
    g_autofree char *padded = g_strconcat(inputs, " ", NULL);
    g_auto(GStrv) lists = g_strsplit(padded, ";", -1);
    for (size_t i = 0; i < om2_input_count(running->model); i++)
        in[i] = parse_input(om2_input(running->model, i), lists[i], elements[i]);
    if (om2_run(running->context, in, out) != OM2_OK)
        return om2_last_error();
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < om2_output_count(running->model); i++) {
        g_string_append(text, i ? "; " : "");
        append_output(text, &out[i]);
    }
    return g_intern_string(text->str);
}

const char *run_once(const char *inputs)
{
    g_auto(Running) running = start_package("m.om", 2);
    return run_numbers(&running, inputs);
}
