/* Strings, sequences and optionals, through include/om2.h. */
#include "om2.h"
#include "test/support/shell.h"
#include "test/support/suite.h"

#include <sys/resource.h>

static ScratchFolder *folder;
static Om2Model *model;
static Om2Context *context;

static void load(const char *yaml)
{
    folder = scratch_folder_new();
    g_autofree char *script =
        g_strdup_printf("cat >m.yaml <<END\n%s\nEND\natc --model=m.yaml --output=m --verify", yaml);
    shell_succeeds(folder, script);
    g_autofree char *path = g_build_filename(folder, "m.om", NULL);
    ck_assert_int_eq(om2_load_file(path, &model), OM2_OK);
    ck_assert_int_eq(om2_context_create(model, 1, &context), OM2_OK);
}

static void tear_down(void)
{
    om2_context_destroy(context);
    om2_unload(model);
    scratch_folder_free(folder);
}

static void assert_runs(const Om2Tensor *inputs, Om2Tensor *outputs)
{
    Om2Status status = om2_run(context, inputs, outputs);
    ck_assert_msg(status == OM2_OK, "%s", om2_last_error());
}

START_TEST(strings_go_in_and_come_out_as_pointers)
{
    load("inputs: {s: {type: string, shape: [n]}}\n"
         "nodes: [{out: y, op: StringConcat, in: [s, s]}]\noutputs: [y]");
    ck_assert_uint_eq(om2_input_count(model), 1);
    ck_assert_int_eq(om2_output(model, 0)->type, OM2_STRING);
    const char *words[] = { "é", "", "abc" }, *results[3];
    Om2Tensor input = om2_shaped_tensor(om2_input(model, 0), (int64_t[]){ 3 }, (void *)words);
    Om2Tensor output = { 0 };
    for (int i = 0; i < 3; i++) {
        assert_runs(&input, &output);
        input = output;
    }
    ck_assert_str_eq(((const char **)output.data)[0], "éééééééé");
    ck_assert_str_eq(((const char **)output.data)[1], "");

    input = om2_shaped_tensor(om2_input(model, 0), (int64_t[]){ 3 }, (void *)words);
    output = om2_shaped_tensor(om2_output(model, 0), (int64_t[]){ 2 }, (void *)results);
    ck_assert_int_eq(om2_run(context, &input, &output), OM2_SMALL_BUFFER);
    ck_assert_int_eq(output.shape[0], 3);
    output.capacity = sizeof results;
    assert_runs(&input, &output);
    ck_assert_str_eq(results[2], "abcabc");

    words[1] = NULL;
    ck_assert_int_eq(om2_run(context, &input, &output), OM2_BAD_ARGUMENT);
    assert_contains(om2_last_error(), "input 0 \"s\": string 1 is a null pointer");
    ck_assert_int_eq(om2_output_shapes(context, &input, &output), OM2_UNSUPPORTED);
}
END_TEST

static long peak_kilobytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

/* Padded to the longest, the documents would take 1 GB, their tokens' codes 1.6 GB, and the tokens
 * themselves far more. */
START_TEST(one_long_document_costs_only_its_own_length)
{
    enum { COUNT = 4000, WORDS = 50000, LONG_WORD = 100000, MOST_KILOBYTES = 40000 };
    load("inputs: {s: {type: string, shape: [n]}}\nnodes:\n"
         "- {out: low, op: StringNormalizer, in: [s], case_change_action: LOWER}\n"
         "- {out: tokens, op: Tokenizer, domain: com.microsoft, in: [low], tokenexp: '\\w+',\n"
         "   mark: 0, mincharnum: 1, pad_value: '#'}\n"
         "- {out: rows, op: Flatten, in: [tokens]}\n"
         "- {out: y, op: TfIdfVectorizer, in: [rows], mode: TF, pool_strings: [ab, ab, ab],\n"
         "   min_gram_length: 1, max_gram_length: 2, max_skip_count: 0, ngram_counts: [0, 1],\n"
         "   ngram_indexes: [0, 1]}\n"
         "outputs: [y, low]");
    g_autoptr(GString) longest = g_string_new(NULL);
    for (int i = 0; i < WORDS + LONG_WORD; i++)
        g_string_append(longest, i < WORDS ? "Ab " : "x");
    const char *documents[COUNT];
    for (int i = 0; i < COUNT; i++)
        documents[i] = i == 1 ? longest->str : "ab c AB";
    Om2Tensor input =
        om2_shaped_tensor(om2_input(model, 0), (int64_t[]){ COUNT }, (void *)documents);
    Om2Tensor outputs[2] = { 0 };

    long before = peak_kilobytes();
    assert_runs(&input, outputs);

    ck_assert_int_lt(peak_kilobytes() - before, MOST_KILOBYTES);
    const float counts[] = { 2, 0, WORDS, WORDS - 1, 2, 0 };
    ck_assert_mem_eq(outputs[0].data, counts, sizeof counts);
    ck_assert_uint_eq(strlen(((const char **)outputs[1].data)[1]), longest->len);
}
END_TEST

START_TEST(a_pattern_takes_only_utf8)
{
    load("inputs: {s: {type: string, shape: []}}\n"
         "nodes: [{out: y, op: RegexFullMatch, in: [s], pattern: .}]\noutputs: [y]");
    const char *text = "\xF4\x8F\xBF\xBF";
    Om2Tensor input = om2_tensor(om2_input(model, 0), (void *)&text), output = { 0 };
    assert_runs(&input, &output);
    ck_assert(*(bool *)output.data);
    /* Latin-1, a stray tail, an overlong NUL, a surrogate, and one past the last character. */
    const char *bad[] = { "caf\xE9", "\x80", "\xC0\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80" };
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        text = bad[i];
        ck_assert_int_ne(om2_run(context, &input, &output), OM2_OK);
        assert_contains(om2_last_error(), "the strings must be UTF-8");
    }
}
END_TEST

START_TEST(a_sequence_may_hold_any_ranks_and_be_fed_back)
{
    load("inputs: {s: {kind: sequence, type: i32}, x: {type: i32, shape: [2]}}\n"
         "nodes: [{out: y, op: SequenceInsert, in: [s, x]}]\noutputs: [y]");
    const Om2Port *port = om2_input(model, 0);
    ck_assert(port->kind == OM2_KIND_SEQUENCE && port->rank == OM2_ANY_RANK);
    int32_t seven = 7, pair[] = { 1, 2 };
    Om2Tensor scalar = { .type = OM2_I32, .data = &seven, .capacity = sizeof seven };
    Om2Tensor inputs[] = { om2_sequence(port, 1, &scalar), om2_tensor(om2_input(model, 1), pair) };
    Om2Tensor output = { 0 };
    for (; pair[1] < 5; pair[1]++) {
        assert_runs(inputs, &output);
        inputs[0] = output;
    }
    const Om2Tensor *elements = output.data;
    ck_assert(output.kind == OM2_KIND_SEQUENCE && output.shape[0] == 4);
    ck_assert(elements[0].rank == 0 && *(int32_t *)elements[0].data == 7);
    ck_assert(elements[3].rank == 1 && ((int32_t *)elements[3].data)[1] == 4);

    scalar.type = OM2_F32;
    inputs[0] = om2_sequence(port, 1, &scalar);
    ck_assert_int_eq(om2_run(context, inputs, &output), OM2_BAD_TYPE);
    assert_contains(om2_last_error(), "given f32[], but the model has sequence of i32 (element 0)");
    inputs[0] = scalar;
    ck_assert_int_eq(om2_run(context, inputs, &output), OM2_BAD_ARGUMENT);
    assert_contains(om2_last_error(), "om2_sequence()");
}
END_TEST

START_TEST(an_optional_may_be_empty)
{
    load("inputs: {x: {kind: optional, type: f32, shape: [n]}}\n"
         "nodes: [{out: has, op: OptionalHasElement, in: [x]}]\noutputs: [x, has]");
    ck_assert(om2_input(model, 0)->is_optional && !om2_output(model, 1)->is_optional);
    Om2Tensor input = { .kind = OM2_KIND_NONE }, outputs[2] = { 0 };
    assert_runs(&input, outputs);
    ck_assert(outputs[0].kind == OM2_KIND_NONE && !*(bool *)outputs[1].data);
    input = om2_shaped_tensor(om2_input(model, 0), (int64_t[]){ 2 }, (float[]){ 1, 2 });
    assert_runs(&input, outputs);
    ck_assert(outputs[0].kind == OM2_KIND_TENSOR && *(bool *)outputs[1].data);
    ck_assert_float_eq(((float *)outputs[0].data)[1], 2);
    assert_contains(shell_succeeds(folder, "om2 inspect m.om"), "optional f32[");
    assert_contains(shell_succeeds(folder, "om2 run m.om --output-dir=."),
                    "output_0.pb: \"x\" empty");
}
END_TEST

START_TEST(the_shapes_of_labels_and_sequences_are_known_beforehand)
{
    load("inputs: {i: {type: i64, shape: [n]}}\n"
         "nodes:\n- {out: labels, op: Constant, value_strings: [cat, horse]}\n"
         "- {out: y, op: Gather, in: [labels, i]}\n- {out: z, op: SplitToSequence, in: [y]}\n"
         "outputs: [y, z]");
    Om2Tensor input =
        om2_shaped_tensor(om2_input(model, 0), (int64_t[]){ 3 }, (int64_t[]){ 1, 0, 1 });
    Om2Tensor outputs[2] = { 0 };
    ck_assert_int_eq(om2_output_shapes(context, &input, outputs), OM2_OK);
    ck_assert(outputs[0].type == OM2_STRING && outputs[0].shape[0] == 3);
    ck_assert(outputs[1].kind == OM2_KIND_SEQUENCE && outputs[1].shape[0] == 3);
    assert_runs(&input, outputs);
    ck_assert_str_eq(*(const char **)((Om2Tensor *)outputs[1].data)[2].data, "horse");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, tear_down);
    tcase_add_test(tests, strings_go_in_and_come_out_as_pointers);
    tcase_add_test(tests, one_long_document_costs_only_its_own_length);
    tcase_add_test(tests, a_pattern_takes_only_utf8);
    tcase_add_test(tests, a_sequence_may_hold_any_ranks_and_be_fed_back);
    tcase_add_test(tests, an_optional_may_be_empty);
    tcase_add_test(tests, the_shapes_of_labels_and_sequences_are_known_beforehand);
}
