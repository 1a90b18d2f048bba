#include "frontend/air_tensor.h"

#include "frontend/common.h"
#include "graph/types.h"

#include <inttypes.h>

enum { UNKNOWN_SIZE = -1, UNKNOWN_RANK = -2, UNDEFINED_IN_ATTR = 28 };

static const struct {
    Om2Type type;
    int in_desc, in_attr;
} types[] = {
    { OM2_F32, 1, 0 },      { OM2_F16, 2, 1 },   { OM2_I8, 3, 2 },     { OM2_U8, 4, 4 },
    { OM2_I16, 5, 6 },      { OM2_U16, 6, 7 },   { OM2_I32, 7, 3 },    { OM2_I64, 8, 9 },
    { OM2_U32, 9, 8 },      { OM2_U64, 10, 10 }, { OM2_BOOL, 11, 12 }, { OM2_F64, 12, 11 },
    { OM2_STRING, 13, 13 }, { OM2_C64, 16, 16 }, { OM2_C128, 17, 17 }, { OM2_BF16, 27, 27 },
    { OM2_I4, 28, 29 },
};

typedef struct Format {
    const char *name;
    int number;
    bool is_tiling;
} Format;

static const Format formats[] = {
    { "NCHW", 0, false },      { "NHWC", 1, false },         { "ND", 2, false },
    { "CHWN", 14, false },     { "HWCN", 16, false },        { "NDHWC", 27, false },
    { "NCDHW", 30, false },    { "DHWCN", 31, false },       { "NC", 35, false },
    { "RESERVED", 40, false }, { "NCL", 47, false },         { "NC1HWC0", 3, true },
    { "FRACTAL_Z", 4, true },  { "NC1HWC0_C04", 12, true },  { "FRACTAL_NZ", 29, true },
    { "NDC1HWC0", 32, true },  { "FRACTAL_Z_3D", 33, true },
};

Om2Type air_type_of_attr(int64_t number)
{
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (types[i].in_attr == number)
            return types[i].type;
    }
    return OM2_NO_TYPE;
}

int64_t air_attr_of_type(Om2Type type)
{
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (types[i].type == type)
            return types[i].in_attr;
    }
    return -1;
}

static const Format *find_format(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (strcmp(formats[i].name, name) == 0)
            return &formats[i];
    }
    return NULL;
}

/* A number's higher bytes hold details of the tiling. */
static const char *format_name(int64_t number, const char *name)
{
    if (number >= 0) {
        g_autofree char *unknown = g_strdup_printf("number %d", (int)(number & 0xff));
        name = intern_text(unknown);
    }
    for (size_t i = 0; number >= 0 && i < G_N_ELEMENTS(formats); i++) {
        if (formats[i].number == (number & 0xff))
            name = formats[i].name;
    }
    return strcmp(name, "ND") == 0 || g_str_has_suffix(name, "RESERVED") ? "" : name;
}

static const char *stored_format(const Air__Desc *desc)
{
    return desc ? format_name(air_find_int(AIR_ATTRS(desc), "format_for_int", -1), desc->layout)
                : "";
}

/* A format that we do not know may be one too. */
static bool is_tiling(const char *name)
{
    const Format *format = find_format(name);
    return format ? format->is_tiling : *name != '\0';
}

const char *air_logical_format(const Air__Desc *desc)
{
    const char *stored = stored_format(desc);
    if (!desc || (*stored && !is_tiling(stored)))
        return stored;
    const char *origin = format_name(air_find_int(AIR_ATTRS(desc), "origin_format_for_int", -1),
                                     air_find_text(AIR_ATTRS(desc), "origin_format", ""));
    return *origin ? origin : stored;
}

bool air_set_format(AirModel *model, Air__Desc *desc, const char *name)
{
    const Format *format = find_format(name);
    if (!format || format->is_tiling)
        return false;
    desc->layout = (char *)format->name;
    air_set_int(model, AIR_ATTRS(desc), "format_for_int", format->number);
    air_set_int(model, AIR_ATTRS(desc), "origin_format_for_int", format->number);
    return true;
}

typedef struct Layout {
    Om2Type type;
    int rank; /* -1 if unknown */
    const int64_t *sizes;
} Layout;

static bool read_type(int number, Om2Type *type, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        *type = types[i].type;
        if (types[i].in_desc == number)
            return true;
    }
    if (number == 0)
        return compile_error(error, COMPILE_ERROR_INVALID,
                             "its descriptor has no element type\n  hint: set the dtype");
    return compile_error(error, COMPILE_ERROR_UNSUPPORTED,
                         "element type number %d is not supported\n"
                         "  hint: export the model with plain floats, integers and bools",
                         number);
}

static bool read_layout(const Air__Desc *desc, Layout *layout, GError **error)
{
    static const Air__Desc blank = AIR__DESC__INIT;
    desc = desc ? desc : &blank;
    const Air__List *origin = air_find_list(AIR_ATTRS(desc), "origin_shape");
    bool has_shape = desc->shape && desc->shape->n_dim > 0;
    size_t rank = has_shape ? desc->shape->n_dim : origin->n_i;
    layout->sizes = has_shape ? desc->shape->dim : origin->i;
    if (is_tiling(stored_format(desc)))
        return compile_error(error, COMPILE_ERROR_UNSUPPORTED,
                             "its elements are laid out for an NPU, in format %s\n"
                             "  hint: export the graph before it is compiled, in NCHW, NHWC or ND",
                             escaped_name(stored_format(desc)));
    if (rank > MAX_RANK)
        return compile_error(error, COMPILE_ERROR_UNSUPPORTED,
                             "it has %zu dimensions, but the limit is %d\n"
                             "  hint: merge some of them",
                             rank, MAX_RANK);
    layout->rank = rank == 1 && layout->sizes[0] == UNKNOWN_RANK ? -1 : (int)rank;
    for (int axis = 0; axis < layout->rank; axis++) {
        if (layout->sizes[axis] < UNKNOWN_SIZE)
            return compile_error(error, COMPILE_ERROR_INVALID,
                                 "dimension %d is %" PRId64 "\n"
                                 "  hint: give a size, or -1 if it is unknown",
                                 axis, layout->sizes[axis]);
    }
    return read_type(desc->dtype, &layout->type, error);
}

bool air_type_input(Value *input, const Air__Op *data, bool is_required, GError **error)
{
    const Air__Desc *desc = data->n_output_desc > 0 ? data->output_desc[0] : NULL;
    if ((!desc || desc->dtype == 0) && data->n_input_desc > 0)
        desc = data->input_desc[0];
    if (!is_required && (!desc || desc->dtype == 0))
        return true;
    Layout layout = { 0 };
    if (!read_layout(desc, &layout, error) || !desc)
        return false;
    const Air__List *names = air_find_list(AIR_ATTRS(desc), AIR_DIM_NAMES);
    input->type = layout.type;
    input->shape.rank = layout.rank;
    for (int axis = 0; axis < layout.rank; axis++) {
        const char *name = (size_t)axis < names->n_s ? air_text(names->s[axis]) : "";
        input->shape.dims[axis] = layout.sizes[axis] >= 0 ? dim_of(layout.sizes[axis])
                                  : is_unnamed_dim(name)  ? unnamed_dim(input->name, axis)
                                                          : dim_symbol(name);
    }
    return true;
}

static bool measure(const Air__Desc *desc, Layout *layout, size_t *bytes, GError **error)
{
    if (!read_layout(desc, layout, error))
        return false;
    return (layout->rank >= 0 &&
            tensor_byte_size(layout->type, layout->rank, layout->sizes, bytes)) ||
           compile_error(error, COMPILE_ERROR_INVALID,
                         "the tensor's shape is unknown or far too large\n"
                         "  hint: the file may be damaged; export the model again");
}

Tensor *air_read_tensor(AirModel *model, const Air__Tensor *proto, GError **error)
{
    Layout layout = { 0 };
    size_t bytes = 0;
    if (!measure(proto->desc, &layout, &bytes, error))
        return NULL;
    if (!type_in(layout.type, PLAIN_TYPES))
        return tensor_from_bytes(layout.type, layout.rank, layout.sizes, NULL);
    if (proto->data.len != bytes) {
        Shape shape = shape_of(layout.rank, layout.sizes);
        g_autofree char *text = shape_to_string(&shape);
        g_set_error(error, COMPILE_ERROR, COMPILE_ERROR_INVALID,
                    "the tensor has %zu bytes, but %s%s needs %zu\n"
                    "  hint: the file may be damaged; export the model again",
                    proto->data.len, om2_type_name(layout.type), text, bytes);
        return NULL;
    }
    g_autoptr(GBytes) storage = g_bytes_new_with_free_func(
        proto->data.data, bytes, (GDestroyNotify)air_model_unref, air_model_ref(model));
    return tensor_from_stored(layout.type, layout.rank, layout.sizes, storage, error);
}

static bool fill_from_file(AirModel *model, Air__Op *op, Air__Tensor *tensor, const char *location,
                           GError **error)
{
    Layout layout = { 0 };
    size_t bytes = 0;
    if (!measure(tensor->desc, &layout, &bytes, error))
        return false;
    AirAttrs attrs = AIR_ATTRS(op);
    int64_t length = air_find_int(attrs, "length", 0), offset = air_find_int(attrs, "offset", -1);
    if (length != 0 && (uint64_t)length != bytes)
        return compile_error(error, COMPILE_ERROR_INVALID,
                             "its length is %" PRId64 " bytes, but its type and shape need %zu\n"
                             "  hint: the file may be damaged; export the model again",
                             length, bytes);
    g_autoptr(GBytes) contents =
        length == 0 && offset < 0
            ? side_files_whole(model->files, location, bytes, error)
            : side_files_slice(model->files, location, MAX(offset, 0), bytes, error);
    if (!contents)
        return false;
    tensor->data = air_borrow(model, contents);
    op->type = "Const";
    op->n_attr = 0;
    air_set(model, attrs, "value", AIR__ATTR__KIND_T)->t = tensor;
    return true;
}

static bool embed_file_constant(AirModel *model, Air__Op *op, GError **error)
{
    AirAttrs attrs = AIR_ATTRS(op);
    const char *path = air_find_text(attrs, "file_path", "");
    path = *path ? path : air_find_text(attrs, "location", "");
    if (!*path)
        return compile_error(error, COMPILE_ERROR_UNSUPPORTED,
                             "it has no file_path, and a file_id cannot be looked up\n"
                             "  hint: set file_path to the weights' file, beside the model");
    Om2Type type = air_type_of_attr(air_find_int(attrs, "dtype", UNDEFINED_IN_ATTR));
    const Air__List *shape = air_find_list(attrs, "shape");
    if (type == OM2_NO_TYPE || !air_find(attrs, "shape"))
        return compile_error(
            error, COMPILE_ERROR_INVALID,
            "its shape or dtype is missing or unknown\n  hint: set both attributes");
    Air__Tensor *tensor = air_new(model, tensor);
    tensor->desc = air_write_desc(model, type, (int)shape->n_i, shape->i);
    tensor->desc->layout =
        air_format(model, "%s", stored_format(op->n_output_desc ? op->output_desc[0] : NULL));
    return fill_from_file(model, op, tensor, path, error);
}

static bool embed_op(AirModel *model, Air__Op *op, GError **error)
{
    if (air_op_is(op, "FileConstant"))
        return embed_file_constant(model, op, error);
    const char *location = air_find_text(AIR_ATTRS(op), "location", NULL);
    const Air__Attr *value = air_find(AIR_ATTRS(op), "value");
    bool is_outside = air_op_is_const(op) && location && value &&
                      value->kind_case == AIR__ATTR__KIND_T && value->t->data.len == 0;
    return !is_outside || fill_from_file(model, op, value->t, location, error);
}

bool air_embed_weights(AirModel *model, GError **error)
{
    for (size_t i = 0; i < model->proto->n_graph; i++) {
        const Air__Graph *graph = model->proto->graph[i];
        for (size_t j = 0; j < graph->n_op; j++) {
            if (!embed_op(model, graph->op[j], error))
                return air_blame(graph->op[j], error);
        }
    }
    return true;
}

Air__Desc *air_write_desc(AirModel *model, Om2Type type, int rank, const int64_t *sizes)
{
    static const int64_t unknown_rank = UNKNOWN_RANK;
    Air__Desc *desc = air_new(model, desc);
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        desc->dtype = types[i].type == type ? types[i].in_desc : desc->dtype;
    desc->layout = "ND";
    desc->shape = air_new(model, shape);
    desc->shape->n_dim = rank < 0 ? 1 : rank;
    desc->shape->dim =
        air_copy(model, rank < 0 ? &unknown_rank : sizes, desc->shape->n_dim * sizeof *sizes);
    return desc;
}

Air__Tensor *air_write_tensor(AirModel *model, const Tensor *tensor, GError **error)
{
    if (!type_in(tensor->type, PLAIN_TYPES)) {
        g_set_error(error, COMPILE_ERROR, COMPILE_ERROR_UNSUPPORTED,
                    "tensors of type %s are not supported\n"
                    "  hint: use plain floats, integers and bools",
                    om2_type_name(tensor->type));
        return NULL;
    }
    Tensor *dense = tensor_dense(tensor, error);
    if (!dense)
        return NULL;
    g_autoptr(GBytes) bytes =
        g_bytes_new_with_free_func(dense->data, tensor_elements(dense) * om2_type_size(dense->type),
                                   (GDestroyNotify)tensor_unref, dense);
    Air__Tensor *proto = air_new(model, tensor);
    proto->desc = air_write_desc(model, tensor->type, tensor->rank, tensor->sizes);
    proto->data = air_borrow(model, bytes);
    return proto;
}
