/* The runtime's own reader of JSON. */
#include "package/json.h"
#include "test/support/suite.h"

#include <glib.h>
#include <jansson.h>

static bool is_same_json(const Json *ours, json_t *theirs)
{
    JsonKind kind = json_is_object(theirs)    ? IS_OBJECT
                    : json_is_array(theirs)   ? IS_ARRAY
                    : json_is_string(theirs)  ? IS_STRING
                    : json_is_integer(theirs) ? IS_INTEGER
                    : json_is_true(theirs)    ? IS_TRUE
                                              : IS_OTHER;
    bool is_same = theirs && ours->kind == kind && ours->integer == json_integer_value(theirs) &&
                   g_strcmp0(ours->string, json_string_value(theirs)) == 0 &&
                   ours->count == json_array_size(theirs) + json_object_size(theirs);
    for (size_t i = 0; is_same && i < ours->count; i++) {
        const Json *item = item_of(ours, i);
        is_same = is_same_json(item, item->key ? json_object_get(theirs, item->key)
                                               : json_array_get(theirs, i));
    }
    return is_same;
}

static void assert_parsed_as_by_jansson(const char *text, size_t size)
{
    Failure failure;
    Json *ours = parse_json((Span){ (const unsigned char *)text, size }, "it", &failure);
    json_t *theirs = json_loadb(text, size, JSON_DECODE_ANY, NULL);
    ck_assert_msg(theirs ? ours && is_same_json(ours, theirs) : !ours, "%.*s", (int)size, text);
    free_json(ours);
    json_decref(theirs);
}

START_TEST(json_is_read_as_jansson_reads_it)
{
    static const char whole[] =
        " {\"a\\u00e9\\n\": [true, false, null, {}, [], -9223372036854775808, 0, -25e-1],\r\n\t"
        "\"\": \"\\\"\\\\\\/\\b\\f\\r\\t \\u0001\\u20AC\\ud83d\\ude00 \xc3\xa9\"} ";
    for (size_t size = 0; size <= sizeof whole; size++)
        assert_parsed_as_by_jansson(whole, size);
    static const char *const malformed[] = {
        "[1,]",
        "[1 2]",
        "{1: 2}",
        "{\"a\" 1}",
        "[] []",
        "9223372036854775808",
        "1e",
        "1.",
        "-",
        "+1",
        "\"\\u0000\"",
        "\"\\ud83d\"",
        "\"\\ud83d\\n\"",
        "\"\\ude00\"",
        "\"\\u12\"",
        "\"\\x\"",
        "\"\n\"",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(malformed); i++)
        assert_parsed_as_by_jansson(malformed[i], strlen(malformed[i]));
    g_autofree char *deep = g_strnfill(1000000, '[');
    assert_parsed_as_by_jansson(deep, strlen(deep));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, json_is_read_as_jansson_reads_it);
}
