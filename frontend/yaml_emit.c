#include "frontend/yaml_emit.h"

#include "frontend/yaml_tree.h"

#include <inttypes.h>
#include <yaml.h>

struct YamlOut {
    yaml_emitter_t yaml;
    GString *text;
};

static int append(void *text, unsigned char *bytes, size_t size)
{
    g_string_append_len(text, (const char *)bytes, (gssize)size);
    return true;
}

/* The text is valid and goes to memory, so only memory can fail. */
static void emit(YamlOut *out, yaml_event_t *event, bool is_initialised)
{
    if (!is_initialised || !yaml_emitter_emit(&out->yaml, event))
        g_error("cannot write YAML: %s", out->yaml.problem ? out->yaml.problem : "out of memory");
}

YamlOut *out_new(void)
{
    YamlOut *out = g_new0(YamlOut, 1);
    out->text = g_string_new(NULL);
    if (!yaml_emitter_initialize(&out->yaml))
        g_error("out of memory");
    yaml_emitter_set_output(&out->yaml, append, out->text);
    yaml_emitter_set_width(&out->yaml, -1);
    yaml_emitter_set_unicode(&out->yaml, true);
    yaml_event_t event;
    emit(out, &event, yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING));
    emit(out, &event, yaml_document_start_event_initialize(&event, NULL, NULL, NULL, true));
    return out;
}

char *out_finish(YamlOut *out)
{
    yaml_event_t event;
    emit(out, &event, yaml_document_end_event_initialize(&event, true));
    emit(out, &event, yaml_stream_end_event_initialize(&event));
    yaml_emitter_delete(&out->yaml);
    char *text = g_string_free(out->text, FALSE);
    g_free(out);
    return text;
}

void out_begin_map(YamlOut *out, OutStyle style)
{
    yaml_event_t event;
    emit(out, &event,
         yaml_mapping_start_event_initialize(&event, NULL, NULL, true,
                                             style == OUT_FLOW ? YAML_FLOW_MAPPING_STYLE
                                                               : YAML_BLOCK_MAPPING_STYLE));
}

void out_end_map(YamlOut *out)
{
    yaml_event_t event;
    emit(out, &event, yaml_mapping_end_event_initialize(&event));
}

void out_begin_list(YamlOut *out, OutStyle style)
{
    yaml_event_t event;
    emit(out, &event,
         yaml_sequence_start_event_initialize(&event, NULL, NULL, true,
                                              style == OUT_FLOW ? YAML_FLOW_SEQUENCE_STYLE
                                                                : YAML_BLOCK_SEQUENCE_STYLE));
}

void out_end_list(YamlOut *out)
{
    yaml_event_t event;
    emit(out, &event, yaml_sequence_end_event_initialize(&event));
}

/* libyaml would pick single quotes, which spread a line break over several lines. */
static bool needs_quotes(const char *text)
{
    for (const char *next = text; *next; next = g_utf8_next_char(next)) {
        if (*next != ' ' && !g_unichar_isgraph(g_utf8_get_char(next)))
            return true;
    }
    return text_is_null(text) || strpbrk(text, "'\"\\:,[]{}#<?") || strstr(text, "\u2028") ||
           strstr(text, "\u2029");
}

void out_tagged(YamlOut *out, const char *tag, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text ? text : "~", -1);
    yaml_scalar_style_t style =
        text && needs_quotes(valid) ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : YAML_PLAIN_SCALAR_STYLE;
    yaml_event_t event;
    emit(out, &event,
         yaml_scalar_event_initialize(&event, NULL, (const yaml_char_t *)tag,
                                      (const yaml_char_t *)valid, -1, !tag, !tag, style));
}

void out_text(YamlOut *out, const char *text)
{
    out_tagged(out, NULL, text);
}

void out_int(YamlOut *out, int64_t value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_snprintf(text, sizeof text, "%" PRId64, value);
    out_text(out, text);
}
