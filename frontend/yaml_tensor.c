#include "frontend/yaml_tensor.h"

#include "frontend/common.h"
#include "frontend/spelling.h"
#include "frontend/yaml_number.h"
#include "graph/views.h"

#include <inttypes.h>
#include <math.h>

bool item_to_int(const Item *item, int64_t *value, GError **error)
{
    Number number;
    return item_expect(item, ITEM_SCALAR, "a whole number", error) &&
           ((number_parse(item->text, &number) && number_to_int(&number, value)) ||
            item_error(error, item, "\"%s\" is not a whole number\n  hint: write digits only",
                       escaped_name(item->text)));
}

bool item_to_type(const Item *item, Om2Type *type, GError **error)
{
    /* The first that matches the start of a name replaces that start. */
    static const char *const spellings[][2] = {
        { "bfloat", "bf" }, { "float", "f" },      { "fp", "f" },     { "uint", "u" },
        { "int", "i" },     { "boolean", "bool" }, { "half", "f16" }, { "double", "f64" },
    };
    if (!item_expect(item, ITEM_SCALAR, "an element type, such as f32", error))
        return false;
    g_autofree char *given = g_ascii_strdown(item->text, -1);
    *type = strcmp(given, "float") == 0 ? OM2_F32 : om2_type_from_name(given);
    for (size_t i = 0; !*type && i < G_N_ELEMENTS(spellings); i++) {
        if (!g_str_has_prefix(given, spellings[i][0]))
            continue;
        g_autofree char *name = g_strconcat(spellings[i][1], given + strlen(spellings[i][0]), NULL);
        *type = om2_type_from_name(name);
    }
    static const char *const usual[] = { "f32",     "f16",     "f64",   "i32",   "i64",   "bool",
                                         "float32", "float16", "int32", "int64", "uint8", NULL };
    return *type ||
           item_error(error, item, "unknown element type \"%s\"\n  hint: %s",
                      escaped_name(item->text),
                      spelling_hint(given, usual,
                                    "use f16, bf16, f32, f64, i8 to i64, u8 to u64, or bool"));
}

bool item_to_dim(const Item *item, const SymbolSource *symbols, Dim *dim, GError **error)
{
    return item_expect(item, ITEM_SCALAR, "a size or a name", error) &&
           (symbol_source_parse(symbols, item->text, dim, error) || item_blame(error, item));
}

static bool read_size(const Item *item, const char *input_name, int axis,
                      const SymbolSource *symbols, Dim *dim, GError **error)
{
    Number number;
    int64_t size = 0;
    if (input_name && !item->children && (item->kind == ITEM_NULL || is_unnamed_dim(item->text)))
        *dim = symbol_source_bound(symbols, unnamed_dim(input_name, axis));
    else if (number_parse(item->text, &number) && number_to_int(&number, &size))
        *dim = dim_of(size);
    else if (!item_to_dim(item, symbols, dim, error))
        return false;

    if (!input_name && !dim_is_static(*dim))
        return item_error(error, item,
                          "a constant cannot have the symbolic size \"%s\"\n  hint: write a number",
                          escaped_name(item->text));
    return dim_range(*dim).high >= 0 ||
           item_error(error, item, "the size %s is negative\n  hint: write 0 or more",
                      escaped_name(item->text));
}

static bool check_rank(const Item *item, guint rank, GError **error)
{
    return rank <= MAX_RANK ||
           item_error(error, item, "there are more than %d dimensions\n  hint: merge some of them",
                      MAX_RANK);
}

bool item_to_shape(const Item *item, const char *input_name, const SymbolSource *symbols,
                   Shape *shape, GError **error)
{
    bool ok = check_rank(item, list_length(item), error);
    for (shape->rank = 0; ok && shape->rank < (int)list_length(item); shape->rank++)
        ok = read_size(list_at(item, shape->rank), input_name, shape->rank, symbols,
                       &shape->dims[shape->rank], error);
    return ok;
}

/* The elements of nested lists, in row-major order. */
typedef struct Data {
    Shape shape;
    GPtrArray *elements; /* Item */
    bool is_text, has_reals;
} Data;

static bool add_element(const Item *item, Data *data, GError **error)
{
    g_ptr_array_add(data->elements, (void *)item);
    if (data->is_text)
        return item_expect(item, ITEM_SCALAR, "text, in quotes if it is empty", error);
    Number number;
    if (!item_expect(item, ITEM_SCALAR, "a number", error))
        return false;
    if (!number_parse(item->text, &number))
        return item_error(error, item,
                          "\"%s\" is not a number\n"
                          "  hint: write numbers such as 2, -0.5 or 1e-5, with commas between",
                          escaped_name(item->text));
    data->has_reals |= !number.is_integer;
    return true;
}

static bool flatten(const Item *item, int axis, Data *data, GError **error)
{
    if (axis == data->shape.rank)
        return add_element(item, data, error);
    int64_t length = dim_value(data->shape.dims[axis]);
    if (item->kind != ITEM_LIST || list_length(item) != length)
        return item_error(error, item,
                          "this is not a list of %" PRId64 " like the first at its level\n"
                          "  hint: make all rows equally long",
                          length);
    bool ok = true;
    for (guint i = 0; ok && i < length; i++)
        ok = flatten(list_at(item, i), axis + 1, data, error);
    return ok;
}

static bool read_data(const Item *item, Data *data, GError **error)
{
    for (const Item *first = item; first->kind == ITEM_LIST; first = list_at(first, 0)) {
        if (!check_rank(first, data->shape.rank + 1, error))
            return false;
        data->shape.dims[data->shape.rank++] = dim_of(list_length(first));
        if (list_length(first) == 0)
            break;
    }
    return flatten(item, 0, data, error);
}

static bool store_integer(Tensor *tensor, int64_t position, Number number)
{
    /* 2.0 is 2, as long as a double holds every integer that far. */
    if (!number.is_integer && fabs(number.real) < 0x1p53 && number.real == trunc(number.real)) {
        number.is_integer = true;
        number.magnitude = (uint64_t)fabs(number.real);
    }
    int64_t value = 0;
    bool fits_int64 = number_to_int(&number, &value);
    tensor_set_int(tensor, position, value);
    if (tensor->type == OM2_U64)
        return number.is_integer && !(number.is_negative && number.magnitude);
    return fits_int64 && tensor_get_int(tensor, position) == value;
}

/* A small type may have no infinity, and turns what is too large into NaN or its greatest value. */
static bool store_float(Tensor *tensor, int64_t position, double value)
{
    const double f4_rounds_beyond_6 = 7;
    tensor_set_float(tensor, position, value);
    double stored = tensor_get_float(tensor, position);
    if (!isfinite(value))
        return isnan(value) ? isnan(stored) : stored == value;
    return isfinite(stored) && (tensor->type != OM2_F4E2M1 || fabs(value) < f4_rounds_beyond_6);
}

static bool store_element(Tensor *tensor, int64_t position, const Item *item, GError **error)
{
    if (tensor->type == OM2_STRING) {
        ((const char **)tensor->data)[position] = intern_text(item->text);
        return true;
    }
    Number number;
    bool fits = number_parse(item->text, &number) && !number.is_overflow &&
                (type_in(tensor->type, ANY_FLOATS) ? store_float(tensor, position, number.real)
                                                   : store_integer(tensor, position, number));
    return fits ||
           item_error(error, item, "%s does not fit in %s\n  hint: change the number or the type",
                      item->text, om2_type_name(tensor->type));
}

static bool check_data_shape(const Item *item, const Shape *found, const Shape *shape,
                             GError **error)
{
    if (found->rank == 0 || shape_equal(found, shape) ||
        (found->rank == 1 && dim_equal(found->dims[0], shape_elements(shape))))
        return true;
    g_autofree char *found_text = shape_to_string(found), *text = shape_to_string(shape);
    return item_error(error, item,
                      "the data has shape %s, which does not fill %s\n"
                      "  hint: give %" PRId64 " numbers in one list or in rows, or one for all",
                      found_text, text, dim_value(shape_elements(shape)));
}

/* Without a type or a shape, the data decides. One element fills any shape, and is stored once
 * if it is a number. */
static Tensor *tensor_from_data(const Item *item, Om2Type type, const Shape *shape, GError **error)
{
    g_autoptr(GPtrArray) elements = g_ptr_array_new();
    Data data = { .elements = elements, .is_text = type == OM2_STRING };
    if (!read_data(item, &data, error))
        return NULL;
    shape = shape ? shape : &data.shape;
    if (!check_data_shape(item, &data.shape, shape, error))
        return NULL;
    if (!type)
        type = data.has_reals ? OM2_F32 : OM2_I64;

    int64_t sizes[MAX_RANK];
    shape_sizes(shape, sizes);
    g_autoptr(Tensor) tensor = tensor_new(type, data.shape.rank ? shape->rank : 0, sizes, error);
    bool ok = tensor || item_blame(error, item);
    for (guint i = 0; tensor && ok && i < elements->len; i++)
        ok = store_element(tensor, i, elements->pdata[i], error);
    if (!tensor || !ok)
        return NULL;
    Tensor view = *tensor;
    view.rank = shape->rank;
    shape_sizes(shape, view.sizes);
    Tensor *result = data.is_text ? tensor_dense(&view, error) : tensor_from_view(&view);
    if (!result)
        item_blame(error, item);
    return result;
}

static GBytes *read_side_file(const Item *item, size_t bytes, SideFiles *files, GError **error)
{
    const Item *file = map_find(item, "file"), *start = map_find(item, "offset");
    int64_t offset = 0;
    if (!item_expect(file, ITEM_SCALAR, "the name of a file", error) ||
        (start && !item_to_int(start, &offset, error)))
        return NULL;
    /* Raw bytes have no header to check, so a file of another size is the only sign of a wrong
     * type or format. */
    GBytes *storage = start ? side_files_slice(files, file->text, offset, bytes, error)
                            : side_files_whole(files, file->text, bytes, error);
    if (!storage)
        item_blame(error, file);
    return storage;
}

static bool check_source(const Item *item, Om2Type type, bool has_shape, GError **error)
{
    const Item *data = map_find(item, "data"), *file = map_find(item, "file");
    if (type == OM2_STRING && file)
        return item_error(error, file, "a file cannot hold strings\n  hint: list them in data");
    if (type && !type_in(type, MODEL_TYPES))
        return (has_shape && !data && !file) ||
               item_error(error, item,
                          "the elements of type %s are not supported\n  hint: use another type",
                          om2_type_name(type));
    if (!data == !file || (data && map_find(item, "offset")))
        return item_error(error, item,
                          "a tensor takes either data, or a file and perhaps an offset\n"
                          "  hint: write {type: f32, shape: [2], data: [0.5, 1]}");
    return data || (type && has_shape) ||
           item_error(error, item, "a tensor in a file needs a type and a shape\n  hint: add them");
}

Tensor *item_to_tensor(const Item *item, SideFiles *files, GError **error)
{
    static const char *const keys[] = { "type", "shape", "data", "file", "offset", NULL };
    if (item->kind != ITEM_MAP)
        return tensor_from_data(item, OM2_NO_TYPE, NULL, error);

    const Item *type_item = map_find(item, "type"), *shape_item = map_find(item, "shape");
    Om2Type type = OM2_NO_TYPE;
    Shape shape = { 0 };
    if (!map_check_keys(item, keys, error) ||
        (type_item && !item_to_type(type_item, &type, error)) ||
        (shape_item && !item_to_shape(shape_item, NULL, NULL, &shape, error)) ||
        !check_source(item, type, shape_item != NULL, error))
        return NULL;

    int64_t sizes[MAX_RANK];
    shape_sizes(&shape, sizes);
    size_t bytes = 0;
    if (!tensor_byte_size(type ? type : OM2_I64, shape.rank, sizes, &bytes)) {
        item_set_error(error, item, "the tensor is too large\n  hint: check its shape");
        return NULL;
    }
    if (map_find(item, "data"))
        return tensor_from_data(map_find(item, "data"), type, shape_item ? &shape : NULL, error);
    if (!map_find(item, "file"))
        return tensor_from_bytes(type, shape.rank, sizes, NULL);
    g_autoptr(GBytes) storage = read_side_file(item, bytes, files, error);
    Tensor *tensor = storage ? tensor_from_stored(type, shape.rank, sizes, storage, error) : NULL;
    if (storage && !tensor)
        item_blame(error, item);
    return tensor;
}
