#include "atc/aipp_config.h"

#include "atc/flags.h"
#include "frontend/files.h"
#include "frontend/spelling.h"
#include "frontend/typing_slips.h"

#include <math.h>
#include <stddef.h>

enum { MAX_SIZE = 1 << 20, MAX_EDGES = 64, UNSTATED = INT32_MIN };

typedef enum KeyKind {
    KEY_SWITCH,
    KEY_SIZE,
    KEY_INTEGER,
    KEY_REAL,
    KEY_MODE,
    KEY_FORMAT,
    KEY_NAME,
    KEY_EDGE,
    KEY_IDLE,    /* matters only to what is refused */
    KEY_REFUSED, /* unless it is false or 0 */
} KeyKind;

typedef struct Key {
    const char *name;
    KeyKind kind;
    size_t offset;
} Key;

#define AT(field) offsetof(AippConfig, field)
/* For arrays of int64_t or double. */
#define ELEMENT(name, index, kind, start)              \
    {                                                  \
        name, kind, (start) + (index) * sizeof(double) \
    }
#define EACH_COLOUR(prefix, kind, field)                                              \
    ELEMENT(prefix "0", 0, kind, AT(field)), ELEMENT(prefix "1", 1, kind, AT(field)), \
        ELEMENT(prefix "2", 2, kind, AT(field))
#define EACH_CHANNEL(prefix, field) \
    EACH_COLOUR(prefix, KEY_REAL, field), ELEMENT(prefix "3", 3, KEY_REAL, AT(field))

static const Key keys[] = {
    { "aipp_mode", KEY_MODE, 0 },
    { "related_input_rank", KEY_SIZE, AT(input_position) },
    { "related_input_name", KEY_NAME, 0 },
    { "input_edge_idx", KEY_EDGE, 0 },
    { "input_format", KEY_FORMAT, 0 },
    { "src_image_size_h", KEY_SIZE, AT(height.source_size) },
    { "src_image_size_w", KEY_SIZE, AT(width.source_size) },
    { "rbuv_swap_switch", KEY_SWITCH, AT(swaps_colours) },
    { "ax_swap_switch", KEY_SWITCH, AT(moves_x_last) },
    { "crop", KEY_SWITCH, AT(crops) },
    { "load_start_pos_h", KEY_SIZE, AT(height.crop_start) },
    { "load_start_pos_w", KEY_SIZE, AT(width.crop_start) },
    { "crop_size_h", KEY_SIZE, AT(height.crop_size) },
    { "crop_size_w", KEY_SIZE, AT(width.crop_size) },
    { "csc_switch", KEY_SWITCH, AT(converts_colours) },
    EACH_COLOUR("matrix_r0c", KEY_INTEGER, matrix[0]),
    EACH_COLOUR("matrix_r1c", KEY_INTEGER, matrix[1]),
    EACH_COLOUR("matrix_r2c", KEY_INTEGER, matrix[2]),
    EACH_COLOUR("input_bias_", KEY_INTEGER, input_bias),
    EACH_COLOUR("output_bias_", KEY_INTEGER, output_bias),
    EACH_CHANNEL("mean_chn_", mean),
    EACH_CHANNEL("min_chn_", minimum),
    EACH_CHANNEL("var_reci_chn_", scale),
    { "padding", KEY_SWITCH, AT(pads) },
    { "top_padding_size", KEY_SIZE, AT(height.pad_before) },
    { "bottom_padding_size", KEY_SIZE, AT(height.pad_after) },
    { "left_padding_size", KEY_SIZE, AT(width.pad_before) },
    { "right_padding_size", KEY_SIZE, AT(width.pad_after) },
    { "padding_value", KEY_REAL, AT(padding_value) },
    { "max_src_image_size", KEY_IDLE, 0 },
    { "resize_output_h", KEY_IDLE, 0 },
    { "resize_output_w", KEY_IDLE, 0 },
    { "resize", KEY_REFUSED, 0 },
    { "support_rotation", KEY_REFUSED, 0 },
    { "single_line_mode", KEY_REFUSED, 0 },
    { "cpadding_value", KEY_REFUSED, 0 },
    { "raw_rgbir_to_f16_n", KEY_REFUSED, 0 },
};

typedef struct Parser {
    const char *next; /* after the token */
    char *token;      /* "" at the end */
    int line;
    GError **error;
} Parser;

#define parse_error(parser, format, ...)                                                \
    compile_error((parser)->error, COMPILE_ERROR_OPTION, "%d: " format, (parser)->line, \
                  ##__VA_ARGS__)

#define PUNCTUATION "{}<>[]:,;="

static void advance(Parser *parser)
{
    const char *start = parser->next;
    int line = parser->line;
    for (bool in_comment = false; *start; start++) {
        bool ends_line = *start == '\n' || (*start == '\r' && start[1] != '\n');
        in_comment = *start == '#' || (in_comment && !ends_line);
        if (!in_comment && !g_ascii_isspace(*start))
            break;
        line += ends_line;
    }
    size_t length = *start != '\0';
    if (*start == '"' || *start == '\'') {
        length += strcspn(start + 1, *start == '"' ? "\"\r\n" : "'\r\n");
        length += start[length] == *start;
    } else if (!strchr(PUNCTUATION, *start)) {
        length = strcspn(start, PUNCTUATION "#\"' \t\r\n\f\v");
    }
    g_free(parser->token);
    parser->token = g_strndup(start, length);
    parser->next = start + length;
    parser->line = *start ? line : parser->line;
}

static bool accept(Parser *parser, const char *token)
{
    bool matches = g_str_equal(parser->token, token);
    if (matches)
        advance(parser);
    return matches;
}

static bool unexpected(const Parser *parser, const char *wanted)
{
    if (!*parser->token)
        return parse_error(parser, "the file ends too soon\n  hint: write %s", wanted);
    return parse_error(parser, "\"%s\" does not belong here\n  hint: write %s",
                       escaped_name(parser->token), wanted);
}

/* Protobuf lets a float end in f. */
static bool parse_number(const char *text, double *number)
{
    char *end = NULL;
    *number = g_ascii_strtod(text, &end);
    return end != text && isfinite((float)*number) && end[*end == 'f' || *end == 'F'] == '\0';
}

static bool parse_switch(const char *text, bool *is_on)
{
    g_autofree char *word = g_ascii_strdown(text, -1);
    *is_on = g_strv_contains((const char *const[]){ "true", "t", "1", NULL }, word);
    return *is_on || g_strv_contains((const char *const[]){ "false", "f", "0", NULL }, word);
}

static bool read_integer(const Parser *parser, const Key *key, const char *text, int low, int high,
                         int64_t *value)
{
    double number = 0;
    if (!parse_number(text, &number) || number != floor(number) || number < low || number > high)
        return parse_error(parser, "%s cannot be \"%s\"\n  hint: give a whole number from %d to %d",
                           key->name, escaped_name(text), low, high);
    const char *digits = text + strspn(text, "+-");
    if (digits[0] == '0' && g_ascii_isdigit(digits[1]) && fabs(number) > 7)
        return parse_error(parser,
                           "%s is %s, which protobuf reads as octal\n"
                           "  hint: remove the leading zero",
                           key->name, text);
    *value = (int64_t)number;
    return true;
}

const char *const pixel_format_names[] = { [PIXELS_YUV420SP] = "YUV420SP_U8",
                                           [PIXELS_RGB888] = "RGB888_U8",
                                           [PIXELS_XRGB8888] = "XRGB8888_U8",
                                           [PIXELS_YUV400] = "YUV400_U8" };

static bool read_format(const Parser *parser, const char *text, PixelFormat *format)
{
    for (*format = PIXELS_YUV420SP; *format < G_N_ELEMENTS(pixel_format_names); (*format)++) {
        if (g_ascii_strcasecmp(text, pixel_format_names[*format]) == 0)
            return true;
    }
    return parse_error(parser,
                       "input_format %s is not supported\n"
                       "  hint: use YUV420SP_U8, RGB888_U8, XRGB8888_U8 or YUV400_U8",
                       escaped_name(text));
}

static bool store_value(const Parser *parser, const Key *key, const char *text, AippConfig *config)
{
    void *field = (char *)config + key->offset;
    int64_t edge = 0;
    double number = 0;
    bool is_on = false;
    switch (key->kind) {
    case KEY_SWITCH:
        return parse_switch(text, field) || unexpected(parser, "true or false");
    case KEY_SIZE:
        return read_integer(parser, key, text, 0, MAX_SIZE, field);
    case KEY_INTEGER:
        return read_integer(parser, key, text, INT16_MIN, INT16_MAX, field);
    case KEY_REAL:
        return parse_number(text, field) || unexpected(parser, "a number, such as 0.0039");
    case KEY_MODE:
        return g_ascii_strcasecmp(text, "static") == 0 ||
               parse_error(parser,
                           "aipp_mode %s is not supported, since the steps are compiled in\n"
                           "  hint: use aipp_mode: static, and state them in this file",
                           escaped_name(text));
    case KEY_FORMAT:
        return read_format(parser, text, &config->format);
    case KEY_NAME:
        config->input_name = intern_text(text);
        return true;
    case KEY_EDGE:
        if (!read_integer(parser, key, text, 0, MAX_EDGES - 1, &edge))
            return false;
        config->edges |= UINT64_C(1) << edge;
        return true;
    case KEY_IDLE:
        return true;
    case KEY_REFUSED:
        break;
    }
    return (parse_switch(text, &is_on) && !is_on) || (parse_number(text, &number) && number == 0) ||
           parse_error(parser,
                       "%s is not supported, since the NPU's arithmetic for it is not published\n"
                       "  hint: do that step before the model, or in it",
                       key->name);
}

static bool read_value(Parser *parser, const Key *key, AippConfig *config)
{
    const char *token = parser->token;
    size_t length = strlen(token);
    if (strchr(PUNCTUATION, *token))
        return unexpected(parser, "a value after the colon");
    bool is_quoted = *token == '"' || *token == '\'';
    if (is_quoted && (length < 2 || token[length - 1] != *token))
        return parse_error(parser, "a quote is not closed\n  hint: close it on the same line");
    g_autofree char *text = g_strndup(token + is_quoted, length - (is_quoted ? 2 : 0));
    if (parser->next[0] == ',' && g_ascii_isdigit(parser->next[1]) && key->kind != KEY_EDGE)
        return parse_error(parser,
                           "the value of %s has a comma in it\n"
                           "  hint: give one number, with a point before its decimals",
                           key->name);
    if (!store_value(parser, key, text, config))
        return false;
    advance(parser);
    return true;
}

static const Key *find_key(const Parser *parser)
{
    const char *names[G_N_ELEMENTS(keys) + 1] = { 0 };
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (g_str_equal(keys[i].name, parser->token))
            return &keys[i];
        names[i] = keys[i].name;
    }
    if (!g_ascii_isalpha(*parser->token) || g_str_equal(parser->token, "aipp_op"))
        unexpected(parser, "key: value, # before a comment, and } at the end of an aipp_op");
    else
        (void)parse_error(parser, "unknown key \"%s\"\n  hint: %s", escaped_name(parser->token),
                          spelling_hint(parser->token, names, "docs/compiler.md lists the keys"));
    return NULL;
}

/* `lines` holds where each key was given. */
static bool read_entry(Parser *parser, AippConfig *config, int lines[G_N_ELEMENTS(keys)])
{
    const Key *key = find_key(parser);
    if (!key)
        return false;
    if (lines[key - keys] && key->kind != KEY_EDGE)
        return parse_error(parser, "%s is given twice, first on line %d\n  hint: keep one",
                           key->name, lines[key - keys]);
    lines[key - keys] = parser->line;
    advance(parser);
    if (!accept(parser, ":"))
        return unexpected(parser, "a colon after the key");
    if (key->kind != KEY_EDGE || !accept(parser, "["))
        return read_value(parser, key, config);
    while (!accept(parser, "]")) {
        if (!read_value(parser, key, config))
            return false;
        accept(parser, ",");
    }
    return true;
}

static void skip_separators(Parser *parser)
{
    while (accept(parser, ",") || accept(parser, ";")) {
    }
}

static void settle_axis(const AippConfig *config, AippAxis *axis)
{
    if (!config->crops)
        axis->crop_start = axis->crop_size = 0;
    if (!config->pads)
        axis->pad_before = axis->pad_after = 0;
}

static void fill_in_defaults(AippConfig *config)
{
    static const int from_yuv[][AIPP_COLOURS] = { { 298, 516, 0 },
                                                  { 298, -100, -208 },
                                                  { 298, 0, 409 } };
    static const int to_yuv[][AIPP_COLOURS] = { { 66, 129, 25 },
                                                { -38, -74, 112 },
                                                { 112, -94, -18 } };
    for (int row = 0; row < AIPP_COLOURS; row++) {
        for (int column = 0; column < AIPP_COLOURS; column++) {
            if (config->matrix[row][column] == UNSTATED)
                config->matrix[row][column] =
                    (config->format == PIXELS_YUV420SP ? from_yuv : to_yuv)[row][column];
        }
    }
    settle_axis(config, &config->height);
    settle_axis(config, &config->width);
}

static bool read_block(Parser *parser, GArray *configs)
{
    AippConfig config = {
        .line = parser->line,
        .matrix = { { UNSTATED, UNSTATED, UNSTATED },
                    { UNSTATED, UNSTATED, UNSTATED },
                    { UNSTATED, UNSTATED, UNSTATED } },
        .input_bias = { 16, 128, 128 },
        .output_bias = { 16, 128, 128 },
        .scale = { 1, 1, 1, 1 },
    };
    if (g_str_equal(parser->token, "multi_shape_op"))
        return parse_error(parser, "multi_shape_op is not supported\n"
                                   "  hint: use --dynamic_batch_size");
    if (!accept(parser, "aipp_op"))
        return unexpected(parser, "aipp_op { key: value ... }, and # before a comment");
    accept(parser, ":");
    const char *closer = accept(parser, "{") ? "}" : accept(parser, "<") ? ">" : NULL;
    if (!closer)
        return unexpected(parser, "{ after aipp_op");
    int lines[G_N_ELEMENTS(keys)] = { 0 };
    while (!g_str_equal(parser->token, closer)) {
        if (!read_entry(parser, &config, lines))
            return false;
        skip_separators(parser);
    }
    if (!lines[0] || config.format == PIXELS_UNSTATED)
        return parse_error(parser, "this aipp_op has no %s\n  hint: add a line such as %s",
                           lines[0] ? "input_format" : "aipp_mode",
                           lines[0] ? "input_format: RGB888_U8" : "aipp_mode: static");
    advance(parser);
    skip_separators(parser);
    fill_in_defaults(&config);
    g_array_append_val(configs, config);
    return true;
}

/* Comments may be in any encoding that extends ASCII, as many are in GBK. */
static char *decode_text(GBytes *contents, GError **error)
{
    size_t size = 0;
    const char *bytes = g_bytes_get_data(contents, &size);
    bool is_wide =
        size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0);
    char *text = is_wide ? g_convert(bytes, (gssize)size, "UTF-8", "UTF-16", NULL, &size, NULL)
                         : g_strndup(size ? bytes : "", size);
    if (text && strlen(text) == size)
        return text;
    g_free(text);
    g_set_error(error, COMPILE_ERROR, COMPILE_ERROR_FILE,
                "this is not text\n  hint: save the file as UTF-8");
    return NULL;
}

GArray *aipp_config_read(const char *path, GError **error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    g_autoptr(GError) unreadable = NULL;
    g_autoptr(GBytes) contents = map_file(path, &unreadable);
    g_autofree char *text = contents ? decode_text(contents, &unreadable) : NULL;
    if (!text) {
        (void)flag_error(error, "%s: %s", path, unreadable->message);
        return NULL;
    }
    Parser parser = { text, NULL, 1, error };
    if (g_str_has_prefix(text, byte_order_mark))
        parser.next += strlen(byte_order_mark);
    advance(&parser);
    g_autoptr(GArray) configs = g_array_new(FALSE, FALSE, sizeof(AippConfig));
    bool ok = read_block(&parser, configs);
    while (ok && *parser.token)
        ok = read_block(&parser, configs);
    g_free(parser.token);
    if (ok)
        return g_steal_pointer(&configs);
    g_strdelimit(text, "\t", ' '); /* no slip here */
    hint_at_typing_slip(text, strlen(text), error);
    g_prefix_error(error, "%s:", path);
    return NULL;
}
