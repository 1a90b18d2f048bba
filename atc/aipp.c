#include "atc/aipp.h"

#include "atc/aipp_config.h"
#include "atc/flags.h"
#include "atc/graph_edits.h"
#include "graph/builder.h"

#include <inttypes.h>

enum { BATCH, HEIGHT, WIDTH, CHANNEL, PICTURE_RANK };
enum { MATRIX_ONE = 256, BRIGHTEST = 255 };

typedef struct Picture {
    const AippConfig *config;
    Value *input;
    Node *joint; /* the cast to the model's type, whose result the model reads */
    bool is_channels_last;
} Picture;

struct Aipp {
    Graph *graph;
    const char *path;
    GArray *configs;
    GArray *pictures;
};

#define config_error(aipp, config, error, format, ...) \
    flag_error(error, "%s:%d: " format, (aipp)->path, (config)->line, ##__VA_ARGS__)

static const Perm to_channels_last = { PICTURE_RANK, { 0, 2, 3, 1 } };
static const Perm to_channels_first = { PICTURE_RANK, { 0, 3, 1, 2 } };

static bool is_channel_count(Dim size)
{
    return dim_is_static(size) && dim_value(size) >= 1 && dim_value(size) <= AIPP_CHANNELS;
}

static int stored_channels(PixelFormat format)
{
    return format == PIXELS_RGB888 ? AIPP_COLOURS : format == PIXELS_XRGB8888 ? AIPP_CHANNELS : 1;
}

/* Why the picture cannot give the model that many channels, with a hint, or NULL. */
static const char *channel_problem(const AippConfig *config, int64_t channels)
{
    switch (config->format) {
    case PIXELS_YUV400:
        return channels == 1 && !config->converts_colours && !config->swaps_colours
                   ? NULL
                   : "YUV400_U8 is one channel\n"
                     "  hint: use it for a grey model, without csc_switch or rbuv_swap_switch";
    case PIXELS_XRGB8888:
        if (!config->moves_x_last && (channels < AIPP_CHANNELS || config->converts_colours))
            return "XRGB8888_U8 leaves open which byte of four is X\n"
                   "  hint: put X first in each pixel, and set ax_swap_switch: true";
        break;
    default:
        if (channels > AIPP_COLOURS)
            return "the picture has three\n  hint: use XRGB8888_U8";
    }
    return channels >= AIPP_COLOURS || config->converts_colours || config->format == PIXELS_YUV420SP
               ? NULL
               : "the picture has more\n  hint: set csc_switch, with a row of the matrix for each";
}

static Value *config_input(const Aipp *aipp, const AippConfig *config, GError **error)
{
    g_autofree char *place = g_strdup_printf("%s:%d", aipp->path, config->line);
    if (config->input_name)
        return find_input(aipp->graph, config->input_name, place, error);
    if (config->input_position < aipp->graph->inputs->len)
        return graph_input(aipp->graph, (guint)config->input_position);
    (void)config_error(aipp, config, error,
                       "related_input_rank is %" PRId64 ", but the model has %u inputs\n"
                       "  hint: count them from 0",
                       config->input_position, aipp->graph->inputs->len);
    return NULL;
}

static bool add_picture(Aipp *aipp, const AippConfig *config, InputLayout layout, GError **error)
{
    Value *input = config_input(aipp, config, error);
    if (!input)
        return false;
    const Shape *shape = &input->shape;
    bool is_last =
        layout == LAYOUT_NHWC || (layout == LAYOUT_UNSTATED && shape->rank == PICTURE_RANK &&
                                  !is_channel_count(shape->dims[1]));
    Dim channels = shape->rank == PICTURE_RANK ? shape->dims[is_last ? CHANNEL : 1] : dim_of(0);
    g_autofree char *text = shape_to_string(shape);
    if (input->kind != VALUE_TENSOR || !is_channel_count(channels))
        return config_error(aipp, config, error,
                            "input \"%s\" is %s, which is not a picture of 1 to 4 channels\n"
                            "  hint: check related_input_rank, --input_shape and --input_format",
                            escaped_name(input->name), text);
    const char *problem = channel_problem(config, dim_value(channels));
    if (problem)
        return config_error(aipp, config, error, "input \"%s\" has %" PRId64 " channel%s, but %s",
                            escaped_name(input->name), dim_value(channels),
                            dim_is(channels, 1) ? "" : "s", problem);
    Node *joint = add_cast(aipp->graph, NULL, input->type, (Origin){ .name = "aipp" })->node;
    Picture picture = { config, input, joint, is_last };
    g_array_append_val(aipp->pictures, picture);
    return true;
}

static const Picture *picture_at(const Aipp *aipp, guint position)
{
    return &g_array_index(aipp->pictures, Picture, position);
}

/* Gives each reader of the input to the one aipp_op that claims it. */
static bool redirect_readers(const Aipp *aipp, const Picture *first, GError **error)
{
    g_autoptr(GPtrArray) readings = value_readings(aipp->graph, first->input);
    for (guint edge = 0; edge < readings->len; edge++) {
        uint64_t bit = edge < 64 ? UINT64_C(1) << edge : 0;
        int claims = 0;
        for (guint i = 0; i < aipp->pictures->len; i++) {
            const Picture *picture = picture_at(aipp, i);
            uint64_t edges = picture->config->edges;
            if (picture->input != first->input || (edges && !(edges & bit)))
                continue;
            *(Value **)readings->pdata[edge] = picture->joint->out[0];
            claims++;
        }
        if (claims != 1)
            return config_error(aipp, first->config, error,
                                "reader %u of input \"%s\" has %d aipp_ops\n  hint: give each "
                                "input one, or each of its readers one by input_edge_idx",
                                edge, escaped_name(first->input->name), claims);
    }
    return true;
}

Aipp *aipp_new(Graph *graph, const char *path, InputLayout layout, GError **error)
{
    g_autoptr(Aipp) aipp = g_new(Aipp, 1);
    *aipp = (Aipp){ graph, path, NULL, g_array_new(FALSE, FALSE, sizeof(Picture)) };
    if (path && !(aipp->configs = aipp_config_read(path, error)))
        return NULL;
    for (guint i = 0; path && i < aipp->configs->len; i++) {
        if (!add_picture(aipp, &g_array_index(aipp->configs, AippConfig, i), layout, error))
            return NULL;
    }
    for (guint i = 0; i < aipp->pictures->len; i++) {
        if (!redirect_readers(aipp, picture_at(aipp, i), error))
            return NULL;
        picture_at(aipp, i)->input->type = OM2_U8;
    }
    return g_steal_pointer(&aipp);
}

void aipp_free(Aipp *aipp)
{
    g_clear_pointer(&aipp->configs, g_array_unref);
    g_array_unref(aipp->pictures);
    g_free(aipp);
}

const char *aipp_pixel_format(const Aipp *aipp, const Value *input)
{
    for (guint i = 0; i < aipp->pictures->len; i++) {
        if (picture_at(aipp, i)->input == input)
            return pixel_format_names[picture_at(aipp, i)->config->format];
    }
    return NULL;
}

/* The size of the picture along one axis, given the model's. */
static bool fit_axis(const Aipp *aipp, const AippConfig *config, int axis, Dim *size,
                     GError **error)
{
    const AippAxis *keys = axis == HEIGHT ? &config->height : &config->width;
    const char *noun = axis == HEIGHT ? "height" : "width";
    int64_t padding = keys->pad_before + keys->pad_after;
    if (!dim_is_static(*size))
        return !(keys->source_size || keys->crop_start || keys->crop_size || padding) ||
               config_error(aipp, config, error,
                            "the model's %s varies, but this aipp_op fixes it\n"
                            "  hint: leave out src_image_size_%c, crop and padding",
                            noun, *noun);
    int64_t wanted = dim_value(*size), source = keys->source_size ? keys->source_size : wanted;
    int64_t kept = !config->crops ? source : keys->crop_size ? keys->crop_size : wanted;
    if (keys->crop_start + kept > source)
        return config_error(aipp, config, error,
                            "the crop ends at %" PRId64 ", beyond the picture's %s of %" PRId64 "\n"
                            "  hint: check load_start_pos_%c, crop_size_%c and src_image_size_%c",
                            keys->crop_start + kept, noun, source, *noun, *noun, *noun);
    if (kept + padding != wanted)
        return config_error(aipp, config, error,
                            "the steps give a %s of %" PRId64 ", but the model's is %" PRId64 "\n"
                            "  hint: check src_image_size_%c, crop and padding; nothing is resized",
                            noun, kept + padding, wanted, *noun);
    if (config->format == PIXELS_YUV420SP && (source % 2 || keys->crop_start % 2))
        return config_error(aipp, config, error,
                            "YUV420SP_U8 has one colour for 2x2 pixels, but the %s is %" PRId64
                            " and the crop starts at %" PRId64 "\n  hint: make both even",
                            noun, source, keys->crop_start);
    *size = dim_of(source);
    return true;
}

/* An open dimension of an input must be one symbol, so the rows of both planes get their own. */
static Dim yuv_rows(const Value *input, Dim height)
{
    if (dim_is_static(height))
        return dim_of(dim_value(height) / 2 * 3);
    g_autofree char *name = g_strdup_printf("rows of %s", input->name);
    Interval range = dim_range(height);
    return dim_bounded_symbol(
        name, (Interval){ range.low + range.low / 2,
                          range.high > INT64_MAX / 2 ? INT64_MAX : range.high + range.high / 2 });
}

static Value *slice(Builder *b, Value *x, int axis, Dim start, Dim size)
{
    return ir_slice(b, x, axis, start, size, 1);
}

/* Y, U and V, each repeated to the picture's size. */
static void split_yuv(Builder *b, Value *bytes, Value *planes[AIPP_CHANNELS])
{
    Dim one = dim_of(1), two = dim_of(2), batch = bytes->shape.dims[BATCH];
    Dim rows = dim_div(bytes->shape.dims[HEIGHT], dim_of(3)),
        columns = dim_div(bytes->shape.dims[WIDTH], two);
    ir_guard_equal(b, dim_mul(rows, dim_of(3)), bytes->shape.dims[HEIGHT],
                   "a YUV420SP picture has 3/2 as many rows of bytes as its even height");
    ir_guard_equal(b, dim_mul(columns, two), bytes->shape.dims[WIDTH],
                   "a YUV420SP picture has an even width");
    Value *even = slice(b, bytes, WIDTH, dim_of(0), dim_mul(columns, two));
    planes[0] = slice(b, even, HEIGHT, dim_of(0), dim_mul(rows, two));
    Value *pairs = slice(b, even, HEIGHT, dim_mul(rows, two), rows);
    Shape apart = { 5, { batch, rows, one, columns, two } },
          blocks = { 5, { batch, rows, two, columns, two } };
    for (int i = 0; i < 2; i++) {
        Value *colour = slice(b, ir_reshape(b, pairs, &apart), apart.rank - 1, dim_of(i), one);
        planes[1 + i] = ir_reshape(b, ir_broadcast(b, colour, &blocks), &planes[0]->shape);
    }
}

/* One u8[batch, height, width, 1] for each channel, after the swaps. Returns their number. */
static int load_planes(Builder *b, const AippConfig *config, Value *bytes,
                       Value *planes[AIPP_CHANNELS])
{
    int count = stored_channels(config->format), first = 0, second = 2;
    int rotation = config->format == PIXELS_XRGB8888 && config->moves_x_last;
    for (int i = 0; i < count; i++)
        planes[i] = slice(b, bytes, CHANNEL, dim_of((i + rotation) % count), dim_of(1));
    if (config->format == PIXELS_YUV420SP) {
        split_yuv(b, bytes, planes);
        count = AIPP_COLOURS;
        first = 1;
    } else if (config->format == PIXELS_XRGB8888 && !rotation) {
        first = 1;
        second = 3;
    }
    if (config->swaps_colours) {
        Value *swapped = planes[first];
        planes[first] = planes[second];
        planes[second] = swapped;
    }
    return count;
}

static Value *crop_axis(Builder *b, Value *x, int axis, const AippAxis *keys, Dim wanted)
{
    if (!dim_is_static(wanted))
        return x;
    return slice(b, x, axis, dim_of(keys->crop_start),
                 dim_sub(wanted, dim_of(keys->pad_before + keys->pad_after)));
}

static Value *pad_axis(Builder *b, Value *x, int axis, const AippAxis *keys, double fill)
{
    if (keys->pad_before + keys->pad_after == 0)
        return x;
    return ir_pad(b, x, ir_scalar(b, OM2_F32, fill), axis, dim_of(keys->pad_before),
                  dim_of(keys->pad_after));
}

static Value *number(Builder *b, double value)
{
    return ir_scalar(b, OM2_F32, value);
}

/* Exact in f32, for coefficients of the usual size. */
static Value *convert_colour(Builder *b, const AippConfig *config, Value *const *planes, int row)
{
    bool is_yuv = config->format == PIXELS_YUV420SP;
    double offset = is_yuv ? 0 : (double)config->output_bias[row];
    Value *sum = NULL;
    for (int i = 0; i < AIPP_COLOURS; i++) {
        double weight = (double)config->matrix[row][i] / MATRIX_ONE;
        if (weight == 0 && sum)
            continue;
        Value *term = ir_mul(b, ir_cast(b, planes[i], OM2_F32), number(b, weight));
        sum = sum ? ir_add(b, sum, term) : term;
        offset -= is_yuv ? weight * (double)config->input_bias[i] : 0;
    }
    sum = ir_add(b, sum, number(b, offset));
    return ir_min(b, ir_max(b, sum, number(b, 0)), number(b, BRIGHTEST));
}

/* `wanted` is the model's shape, channels last. The result has its channels first. */
static Value *build_steps(Builder *b, const AippConfig *config, Value *bytes, const Shape *wanted)
{
    Value *planes[AIPP_CHANNELS] = { 0 }, *results[AIPP_CHANNELS] = { 0 };
    int count = load_planes(b, config, bytes, planes),
        channels = (int)dim_value(wanted->dims[CHANNEL]);
    for (int i = 0; i < count; i++) {
        planes[i] = crop_axis(b, planes[i], HEIGHT, &config->height, wanted->dims[HEIGHT]);
        planes[i] = crop_axis(b, planes[i], WIDTH, &config->width, wanted->dims[WIDTH]);
        /* With the width innermost, the arithmetic runs on whole vectors. */
        Shape planar = shape_permute(&planes[i]->shape, &to_channels_first);
        planes[i] = ir_reshape(b, planes[i], &planar);
    }
    for (int i = 0; i < channels; i++) {
        Value *x = config->converts_colours && i < AIPP_COLOURS
                       ? convert_colour(b, config, planes, i)
                       : ir_cast(b, planes[i], OM2_F32);
        x = ir_sub(b, x, number(b, config->mean[i] + config->minimum[i]));
        results[i] = ir_mul(b, x, number(b, config->scale[i]));
    }
    Value *x = ir_concat(b, channels, results, 1);
    x = pad_axis(b, x, to_channels_last.axes[WIDTH], &config->width, config->padding_value);
    return pad_axis(b, x, to_channels_last.axes[HEIGHT], &config->height, config->padding_value);
}

/* `declared` is the model's shape. If `is_shared`, the input has a picture's shape already. */
static bool connect_picture(const Aipp *aipp, const Picture *picture, const Shape *declared,
                            bool is_shared, GError **error)
{
    const AippConfig *config = picture->config;
    Shape wanted =
        picture->is_channels_last ? *declared : shape_permute(declared, &to_channels_last);
    Shape stored = wanted;
    if (!fit_axis(aipp, config, HEIGHT, &stored.dims[HEIGHT], error) ||
        !fit_axis(aipp, config, WIDTH, &stored.dims[WIDTH], error))
        return false;
    stored.dims[CHANNEL] = dim_of(stored_channels(config->format));
    if (config->format == PIXELS_YUV420SP)
        stored.dims[HEIGHT] = yuv_rows(picture->input, stored.dims[HEIGHT]);
    if (is_shared && !shape_equal(&stored, &picture->input->shape))
        return config_error(aipp, config, error,
                            "an earlier aipp_op gives input \"%s\" another picture\n"
                            "  hint: give both the same input_format and src_image_size",
                            escaped_name(picture->input->name));
    picture->input->shape = stored;

    Builder builder = { aipp->graph, { picture->input->name, "Aipp", 0, 0 }, NULL };
    Value *x = build_steps(&builder, config, picture->input, &wanted);
    picture->joint->in[0] =
        picture->is_channels_last ? ir_transpose(&builder, x, &to_channels_last) : x;
    return builder_finish(&builder, error);
}

bool aipp_connect(const Aipp *aipp, GError **error)
{
    guint count = aipp->pictures->len;
    g_autofree Shape *declared = g_new(Shape, count + 1);
    for (guint i = 0; i < count; i++)
        declared[i] = picture_at(aipp, i)->input->shape;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < count; i++) {
        const Picture *picture = picture_at(aipp, i);
        if (!connect_picture(aipp, picture, &declared[i], !g_hash_table_add(seen, picture->input),
                             error))
            return false;
    }
    return count == 0 || graph_sort(aipp->graph, error);
}
