/* om2 inspect --html, and the plan in debug.json that it draws. */
#include "graph/dim.h"
#include "package/documents.h"
#include "test/support/dynamic_models.h"
#include "test/support/suite.h"

#define MARKUP "</script><!--<img src=x>&amp;"

/* Sorts cannot be fused, so their operands and results need the arena. */
static ScratchFolder *compile_sorts(const char *rows)
{
    ScratchFolder *folder = scratch_folder_new();
    g_autofree char *yaml =
        g_strdup_printf("inputs: {x: {type: f32, shape: [%s, 64]}}\n"
                        "nodes:\n"
                        "- {out: a, name: '" MARKUP "', op: neg, in: [x]}\n"
                        "- {out: b, op: sort, in: [a], axis: 0, descending: 0}\n"
                        "- {out: c, op: sort, in: [b], axis: 1, descending: 0}\n"
                        "- {out: d, op: sort, in: [a], axis: 1, descending: 1}\n"
                        "- {out: y, op: add, in: [c, d]}\n"
                        "outputs: [y]\n",
                        rows);
    scratch_write(folder, "model.yaml", yaml, -1);
    shell_succeeds(folder, "atc --model=model.yaml --output=model.om2");
    return folder;
}

/* What `om2 inspect --json` gave, for a model with one sub-model. */
static json_t *package;

static int64_t number(const json_t *object, const char *key);

/* The model's one symbol is 7. */
static Dim value_of(Dim symbol, G_GNUC_UNUSED void *context)
{
    const json_t *offsets = json_object_get(package, "offsets");
    for (size_t i = 0; i < json_array_size(offsets); i++) {
        const json_t *offset = json_array_get(offsets, i);
        if (g_str_equal(json_string_value(json_object_get(offset, "name")),
                        dim_symbol_name(symbol)))
            return dim_of(number(offset, "value"));
    }
    return dim_of(7);
}

static int64_t number(const json_t *object, const char *key)
{
    const json_t *json = json_object_get(object, key);
    Dim size = dim_of(json_integer_value(json));
    ck_assert_msg(json_is_integer(json) ||
                      (json && dim_parse(json_string_value(json), value_of, NULL, &size, NULL)),
                  "no %s", key);
    return dim_value(size);
}

static bool collide(const json_t *a, const json_t *b)
{
    return json_object_get(b, "offset") && number(a, "first_task") <= number(b, "last_task") &&
           number(b, "first_task") <= number(a, "last_task") &&
           number(a, "offset") < number(b, "offset") + number(b, "bytes") &&
           number(b, "offset") < number(a, "offset") + number(a, "bytes");
}

static int64_t task_in(const json_t *buffer, const char *key, bool is_last)
{
    const json_t *tasks = json_object_get(buffer, key);
    ck_assert_uint_gt(json_array_size(tasks), 0);
    return json_integer_value(json_array_get(tasks, is_last ? json_array_size(tasks) - 1 : 0));
}

static const char *const row_counts[] = { "7", "rows", "offset2" };

START_TEST(buffers_fill_the_arena_without_colliding)
{
    g_autoptr(ScratchFolder) folder = compile_sorts(row_counts[_i]);
    g_autoptr(json_t) json = package =
        json_loads(shell_succeeds(folder, "om2 inspect model.om2 --json"), 0, NULL);
    const json_t *buffers = json_object_get(json, "buffers");
    g_autoptr(GString) ports = g_string_new(NULL);
    int64_t end = 0;
    for (size_t i = 0; i < json_array_size(buffers); i++) {
        const json_t *buffer = json_array_get(buffers, i);
        if (!json_object_get(buffer, "offset")) {
            g_string_append(ports, json_string_value(json_object_get(buffer, "port")));
            continue;
        }
        ck_assert_int_eq(task_in(buffer, "writers", false), number(buffer, "first_task"));
        ck_assert_int_eq(task_in(buffer, "readers", true), number(buffer, "last_task"));
        end = MAX(end, number(buffer, "offset") + number(buffer, "bytes"));
        for (size_t j = 0; j < i; j++)
            ck_assert(!collide(buffer, json_array_get(buffers, j)));
    }
    ck_assert_str_eq(ports->str, "xy");
    const json_t *part = _i ? json_array_get(json_object_get(json, "sub_models"), 0) : json;
    ck_assert_int_gt(end, 0);
    ck_assert_int_eq(end, number(part, "arena_bytes"));
}
END_TEST

START_TEST(the_page_holds_names_and_times_as_data)
{
    g_autoptr(ScratchFolder) folder = compile_sorts("7");
    const char *page = shell_succeeds(
        folder, "om2 bench model.om2 --seconds=0 --profile --json >p.json && "
                "om2 inspect model.om2 --html=m.html --profile=p.json && cat m.html");
    ck_assert(!strstr(page, "<img") && !strstr(page, "<!--") && !strstr(page, "://"));
    /* The scripts have no way to turn a string into markup. */
    ck_assert(!g_regex_match_simple("HTML|document\\.write|\\beval\\(", page, 0, 0));

    const char *start = strstr(page, "id=\"data\">") + strlen("id=\"data\">");
    g_autoptr(json_t) data = json_loadb(start, strchr(start, '<') - start, 0, NULL);
    const char *name;
    double us;
    ck_assert_int_eq(json_unpack(data, "{s{s[{s[{ss}]}]} s{s[{sF}]}}", "package", "tasks", "nodes",
                                 "name", &name, "profile", "tasks", "us", &us),
                     0);
    ck_assert_str_eq(name, MARKUP);
    ck_assert_double_gt(us, 0);
}
END_TEST

START_TEST(what_is_not_this_packages_profile_is_refused)
{
    static const char *const cases[][2] = {
        { "om2 bench model.om2 --seconds=0 --json >p", "--profile=p: it has no times of tasks" },
        { "om2 bench model.om2 --seconds=0 --profile >p", "it is not JSON" },
        { "om2 bench model.om2 --seconds=0 --trace=p", "this is a trace" },
        { "om2 bench model.om2 --seconds=0 --profile --json | sed s/neg/abs/ >p",
          "not this package's" },
        { "rm p", "No such file" },
    };
    g_autoptr(ScratchFolder) folder = compile_dynamic_model("ranks", "");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        shell_succeeds(folder, cases[i][0]);
        assert_contains(shell_fails(folder, "om2 inspect model.om2 --html=m.html --profile=p"),
                        cases[i][1]);
    }
    assert_contains(shell_fails(folder, "om2 inspect model.om2 --profile=p"), "add --html=FILE");
    assert_contains(shell_fails(folder, "om2 inspect model.om2 --html=./model.om2"), "overwrite");
    assert_contains(shell_fails(folder, "om2 inspect model.om2 --html=absent/m.html"),
                    "--html=absent/m.html: cannot write the file");
    ck_assert_str_eq(shell_succeeds(folder, "ls -A"), "model.om2\n");
    shell_succeeds(folder, "ln -s real link && om2 inspect model.om2 --html=link && test -s real");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, buffers_fill_the_arena_without_colliding, 0,
                        G_N_ELEMENTS(row_counts));
    tcase_add_test(tests, the_page_holds_names_and_times_as_data);
    tcase_add_test(tests, what_is_not_this_packages_profile_is_refused);
}
