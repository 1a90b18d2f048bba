/* A file is the magic, two version bytes, the header's length, a header that is a Python dictionary
 * literal, and the elements. */
#include "atc/runner/npy.h"

#include "frontend/common.h"
#include "frontend/files.h"
#include "graph/intern.h"
#include "graph/types.h"
#include "package/shape_text.h"

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

static const char magic[] = "\x93NUMPY";

enum { MAGIC_SIZE = sizeof magic - 1, LENGTH_OFFSET = MAGIC_SIZE + 2, DATA_ALIGNMENT = 64 };

static const char *const type_codes[OM2_TYPE_COUNT] = {
    [OM2_BOOL] = "b1", [OM2_I8] = "i1",  [OM2_I16] = "i2",  [OM2_I32] = "i4", [OM2_I64] = "i8",
    [OM2_U8] = "u1",   [OM2_U16] = "u2", [OM2_U32] = "u4",  [OM2_U64] = "u8", [OM2_F16] = "f2",
    [OM2_F32] = "f4",  [OM2_F64] = "f8", [OM2_BF16] = "V2",
};

/* NumPy knows the small types through ml_dtypes, and saves them as bare bytes. */
static const char *type_code(Om2Type type)
{
    return type_in(type, SMALL_TYPES) ? "V1" : type_codes[type];
}

typedef struct Header {
    Om2Type type;
    size_t item_size;
    size_t unit; /* of which an item has one, except that a string has many */
    bool big_endian;
    bool column_major;
    int rank;
    int64_t sizes[MAX_RANK];
} Header;

static bool malformed(const char *what, GError **error)
{
    return compile_error(error, COMPILE_ERROR_FILE,
                         "%s\n  hint: save one array with numpy.save(path, array)", what);
}

/* The first group of `pattern`, which matches the value of `key`; or NULL. */
static char *find_value(const char *dictionary, const char *key, const char *pattern)
{
    g_autofree char *entry = g_strdup_printf("['\"]%s['\"]\\s*:\\s*%s", key, pattern);
    g_autoptr(GRegex) regex = g_regex_new(entry, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, dictionary, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static bool parse_type(const char *description, Header *header, GError **error)
{
    header->big_endian = description[0] == '>';
    const char *code = description + strspn(description, "<>|=");
    guint64 length = 0;
    if ((*code == 'U' || *code == 'S') &&
        g_ascii_string_to_unsigned(code + 1, 10, 1, G_MAXINT32, &length, NULL)) {
        header->type = OM2_STRING;
        header->unit = *code == 'U' ? sizeof(gunichar) : 1;
        header->item_size = length * header->unit;
        return true;
    }
    /* Of ml_dtypes' types, this one alone has a code of its own. */
    bool is_e5m2 = g_str_equal(code, "f1");
    Om2Type wanted = header->type, likely = is_e5m2 ? OM2_F8E5M2 : wanted;
    for (int i = -1; i < OM2_TYPE_COUNT; i++) {
        header->type = i < 0 ? likely : (Om2Type)i;
        header->item_size = header->unit = om2_type_size(header->type);
        if (g_strcmp0(is_e5m2 ? "V1" : code, type_code(header->type)) == 0)
            return true;
    }
    return compile_error(error, COMPILE_ERROR_UNSUPPORTED,
                         "it holds elements of NumPy's type '%s', but the model wants %s\n"
                         "  hint: convert the array with astype() before saving it",
                         description, om2_type_name(wanted));
}

static bool parse_sizes(const char *tuple, Header *header, GError **error)
{
    /* Python 2 put an L after long integers. */
    g_auto(GStrv) items = g_strsplit_set(tuple, ", L", -1);
    for (char **item = items; *item; item++) {
        if (**item == '\0')
            continue;
        if (header->rank == MAX_RANK)
            return compile_error(error, COMPILE_ERROR_UNSUPPORTED,
                                 "the array has more than %d dimensions", MAX_RANK);
        gint64 size;
        if (!g_ascii_string_to_signed(*item, 10, 0, G_MAXINT64, &size, NULL))
            return malformed("the shape in its header is not a list of sizes", error);
        header->sizes[header->rank++] = size;
    }
    return true;
}

static bool parse_dictionary(const char *text, Header *header, GError **error)
{
    g_autofree char *type = find_value(text, "descr", "['\"]([^'\"]*)['\"]");
    g_autofree char *order = find_value(text, "fortran_order", "(True|False)");
    g_autofree char *shape = find_value(text, "shape", "\\(([^)]*)\\)");
    if (!type || !order || !shape)
        return malformed("its header does not describe a plain array", error);
    header->column_major = g_str_equal(order, "True");
    return parse_type(type, header, error) && parse_sizes(shape, header, error);
}

static bool parse_header(GBytes *file, Header *header, size_t *data_offset, GError **error)
{
    size_t size;
    const unsigned char *bytes = g_bytes_get_data(file, &size);
    if (size >= 2 && memcmp(bytes, "PK", 2) == 0)
        return malformed("this is a ZIP archive, as numpy.savez() and torch.save() write", error);
    if (size < LENGTH_OFFSET + sizeof(uint32_t) || memcmp(bytes, magic, MAGIC_SIZE) != 0)
        return malformed("not a .npy file", error);
    int version = bytes[MAGIC_SIZE];
    if (version < 1 || version > 3)
        return malformed("its .npy version is not 1, 2 or 3", error);

    uint32_t length = 0;
    size_t length_size = version == 1 ? sizeof(uint16_t) : sizeof(uint32_t);
    memcpy(&length, bytes + LENGTH_OFFSET, length_size);
    size_t start = LENGTH_OFFSET + length_size;
    if (length > size - start)
        return malformed("its header is cut off", error);
    *data_offset = start + length;
    g_autofree char *text = g_strndup((const char *)bytes + start, length);
    return parse_dictionary(text, header, error);
}

static GBytes *swap_byte_order(GBytes *data, size_t element_size, GError **error)
{
    size_t size;
    const char *source = g_bytes_get_data(data, &size);
    g_autoptr(Tensor) swapped = tensor_new(OM2_U8, 1, &(int64_t){ (int64_t)size }, error);
    if (!swapped)
        return NULL;
    for (size_t i = 0; i < size; i++)
        ((char *)swapped->data)[i] = source[i ^ (element_size - 1)];
    return g_bytes_ref(swapped->storage);
}

/* An item is filled up with NULs. Among long ones they are most of the file, so they go in blocks.
 */
static size_t unpadded_size(const char *item, const Header *header)
{
    static const char nuls[256];
    size_t size = header->item_size;
    while (size >= sizeof nuls && memcmp(item + size - sizeof nuls, nuls, sizeof nuls) == 0)
        size -= sizeof nuls;
    while (size > 0 && item[size - 1] == '\0')
        size--;
    return (size + header->unit - 1) / header->unit * header->unit;
}

/* NULL if there is a NUL within it, or a character that does not exist. */
static const char *decode_string(const char *item, const Header *header)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t at = 0, size = unpadded_size(item, header); at < size; at += header->unit) {
        gunichar character = 0;
        memcpy(&character, item + at, header->unit);
        if (!character || !g_unichar_validate(character))
            return NULL;
        if (header->unit == 1)
            g_string_append_c(text, (char)character);
        else
            g_string_append_unichar(text, character);
    }
    return intern_text(text->str);
}

static Tensor *decode_strings(const char *items, const Header *header, GError **error)
{
    g_autoptr(Tensor) tensor = tensor_new(OM2_STRING, header->rank, header->sizes, error);
    for (int64_t i = 0; tensor && i < tensor_elements(tensor); i++) {
        const char *string = decode_string(items + i * header->item_size, header);
        if (!string) {
            malformed("a string has a NUL in it, or a character that does not exist", error);
            return NULL;
        }
        ((const char **)tensor->data)[i] = string;
    }
    return g_steal_pointer(&tensor);
}

Tensor *npy_parse(GBytes *file, Om2Type likely, GError **error)
{
    Header header = { .type = likely };
    size_t offset = 0, count, expected;
    if (!parse_header(file, &header, &offset, error))
        return NULL;
    if (!tensor_byte_size(OM2_U8, header.rank, header.sizes, &count) ||
        !tensor_byte_size(header.type, header.rank, header.sizes, &expected) ||
        !g_size_checked_mul(&expected, count, header.item_size)) {
        malformed("the shape in its header is too large", error);
        return NULL;
    }
    size_t present = g_bytes_get_size(file) - offset;
    if (present != expected) {
        g_autofree char *what = g_strdup_printf(
            "it has %zu bytes of data, but its header says %s, which is %zu", present,
            shape_text(header.type, header.rank, header.sizes).text, expected);
        malformed(what, error);
        return NULL;
    }

    g_autoptr(GBytes) stored = g_bytes_new_from_bytes(file, offset, present);
    g_autoptr(GBytes) data =
        header.big_endian ? swap_byte_order(stored, header.unit, error) : g_bytes_ref(stored);
    if (!data)
        return NULL;
    g_autoptr(Tensor) view =
        header.type == OM2_STRING
            ? decode_strings(g_bytes_get_data(data, NULL), &header, error)
            : tensor_from_stored(header.type, header.rank, header.sizes, data, error);
    if (view && header.column_major && present > 0) {
        for (int axis = 0; axis < header.rank; axis++)
            view->strides[axis] = axis ? view->strides[axis - 1] * header.sizes[axis - 1] : 1;
    }
    return view ? tensor_dense(view, error) : NULL;
}

static void print_header(FILE *stream, const Tensor *tensor, const char *code)
{
    g_autoptr(GString) header = g_string_new(magic);
    g_string_append_len(header, "\1\0\0\0", 4);
    size_t start = header->len;
    g_string_append_printf(header, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                           om2_type_size(tensor->type) == 1 ? '|' : '<', code);
    for (int axis = 0; axis < tensor->rank; axis++)
        g_string_append_printf(header, "%s%" G_GINT64_FORMAT, axis ? ", " : "",
                               tensor->sizes[axis]);
    g_string_append(header, tensor->rank == 1 ? ",), }" : "), }");
    while ((header->len + 1) % DATA_ALIGNMENT != 0)
        g_string_append_c(header, ' ');
    g_string_append_c(header, '\n');

    uint16_t length = (uint16_t)(header->len - start);
    memcpy(header->str + LENGTH_OFFSET, &length, sizeof length);
    fwrite(header->str, 1, header->len, stream);
}

static void print_strings(FILE *stream, const void *contents)
{
    const Tensor *tensor = contents;
    const char *const *strings = tensor->data;
    int64_t count = tensor_elements(tensor);
    long width = 1;
    for (int64_t i = 0; i < count; i++)
        width = MAX(width, g_utf8_strlen(strings[i], -1));
    g_autofree char *code = g_strdup_printf("U%ld", width);
    print_header(stream, tensor, code);
    g_autofree gunichar *item = g_new(gunichar, width);
    for (int64_t i = 0; i < count; i++) {
        gunichar *character = memset(item, 0, width * sizeof *item);
        for (const char *next = strings[i]; *next; next = g_utf8_next_char(next))
            *character++ = g_utf8_get_char(next);
        fwrite(item, sizeof *item, width, stream);
    }
}

static void print_elements(FILE *stream, const void *contents)
{
    const Tensor *tensor = contents;
    if (tensor_elements(tensor) > 0)
        fwrite(tensor->data, om2_type_size(tensor->type), tensor_elements(tensor), stream);
}

static void print_numbers(FILE *stream, const void *contents)
{
    const Tensor *tensor = contents;
    print_header(stream, tensor, type_code(tensor->type));
    print_elements(stream, tensor);
}

bool npy_write(const char *path, const Tensor *tensor, GError **error)
{
    if (tensor->type != OM2_STRING)
        return replace_file(path, print_numbers, tensor, error);
    for (int64_t i = 0; i < tensor_elements(tensor); i++) {
        if (!g_utf8_validate(((const char **)tensor->data)[i], -1, NULL))
            return compile_error(
                error, COMPILE_ERROR_UNSUPPORTED,
                "string %" G_GINT64_FORMAT " is not UTF-8\n  hint: add --output-format=pb", i);
    }
    return replace_file(path, print_strings, tensor, error);
}

bool raw_write(const char *path, const Tensor *tensor, GError **error)
{
    return replace_file(path, print_elements, tensor, error);
}
