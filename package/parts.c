#include "package/parts.h"

#include "package/dense.h"
#include "package/shape_text.h"

#include <stdlib.h>

_Static_assert(sizeof(char *) == sizeof(int64_t), "a code becomes a pointer in place");

/* The positions of a port's further parts. 0 for one that it does not have. */
typedef struct Places {
    size_t flag, table, words;
} Places;

static Places next_places(const Om2Port *port, size_t *next)
{
    Places places = { 0 };
    places.flag = port->is_optional ? (*next)++ : 0;
    places.table = port->kind == OM2_KIND_SEQUENCE ? (*next)++ : 0;
    places.words = port->type == OM2_STRING ? (*next)++ : 0;
    return places;
}

static Om2Type data_type(Om2Type type)
{
    return type == OM2_STRING ? OM2_I64 : type;
}

static bool part_is(PartList parts, size_t place, Om2Type type, int rank)
{
    const Om2Port *part = place < parts.count ? &parts.ports[place] : NULL;
    return part && port_is_plain(part) && part->type == type && part->rank == rank;
}

static int table_width(const Om2Port *port)
{
    return port->rank == OM2_ANY_RANK ? OM2_MAX_RANK : port->rank;
}

bool parts_fit(const Om2Port *ports, size_t count, PartList parts)
{
    size_t next = count;
    for (size_t i = 0; i < count; i++) {
        Places at = next_places(&ports[i], &next);
        if ((parts.count > 0 &&
             !part_is(parts, i, data_type(ports[i].type), at.table ? 1 : ports[i].rank)) ||
            (at.flag && !part_is(parts, at.flag, OM2_BOOL, 0)) ||
            (at.table && !part_is(parts, at.table, OM2_I64, 2)) ||
            (at.words && !part_is(parts, at.words, OM2_U8, 1)))
            return false;
    }
    return parts.count == (next > count ? next : 0);
}

bool parts_init(Parts *parts, const Om2Port *ports, size_t count, PartList list, Failure *failure)
{
    *parts = (Parts){ ports, count, .list = list };
    if (list.count == 0)
        return true;
    parts->tensors = calloc(list.count, sizeof(Om2Tensor));
    parts->stores = calloc(count, sizeof(Store));
    return (parts->tensors && parts->stores) || failed_allocation(failure);
}

void parts_clear(Parts *parts)
{
    for (size_t i = 0; parts->stores && i < parts->count; i++)
        free(parts->stores[i].data);
    free(parts->stores);
    free(parts->tensors);
}

/* Zeroed. */
static bool store_reserve(Store *store, size_t size, Failure *failure)
{
    if (size >= store->size) {
        free(store->data);
        store->data = malloc(size + 1);
        store->size = store->data ? size + 1 : 0;
    }
    if (store->data)
        memset(store->data, 0, size);
    return store->data || failed_allocation(failure);
}

static bool is_dense(const Om2Tensor *tensor)
{
    bool is_zero = true, is_row_major = true;
    int64_t stride = 1;
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        is_zero &= tensor->strides[axis] == 0;
        is_row_major &= tensor->strides[axis] == stride || tensor->shape[axis] == 1;
        stride *= tensor->shape[axis];
    }
    return is_zero || is_row_major || stride == 0;
}

static bool check_element(const Om2Tensor *tensor, const Om2Port *port, Failure *failure)
{
    size_t bytes = 0;
    if (tensor->kind != OM2_KIND_TENSOR || tensor->rank < 0 || tensor->rank > OM2_MAX_RANK)
        return failed(failure, OM2_BAD_ARGUMENT, "given no tensor, but the model has %s",
                      port_text(port).text);
    bool fits = port->rank == OM2_ANY_RANK || tensor->rank == port->rank;
    for (int axis = 0; fits && axis < port->rank; axis++)
        fits = port->shape[axis] == OM2_OPEN || port->shape[axis] == tensor->shape[axis];
    if (tensor->type != port->type || !fits ||
        !dense_bytes(tensor->type, tensor->rank, tensor->shape, &bytes))
        return failed(failure, tensor->type != port->type ? OM2_BAD_TYPE : OM2_BAD_SHAPE,
                      "given %s, but the model has %s",
                      shape_text(tensor->type, tensor->rank, tensor->shape).text,
                      port_text(port).text);
    if (!is_dense(tensor))
        return failed(failure, OM2_UNSUPPORTED, "its strides are not those of a dense tensor");
    return bytes == 0 || (tensor->data && tensor->capacity >= bytes) ||
           failed(failure, OM2_BAD_ARGUMENT, "it needs %zu bytes, but has %zu", bytes,
                  tensor->data ? tensor->capacity : 0);
}

/* The tensors in one input: a sequence's, or else one or none. */
typedef struct Elements {
    const Om2Tensor *items;
    int64_t length;
    int64_t count; /* of the scalars in them all */
    int64_t bytes; /* of the words */
} Elements;

static bool measure_element(Elements *all, const Om2Tensor *item, const Om2Port *port,
                            Failure *failure)
{
    if (!check_element(item, port, failure))
        return false;
    int64_t count = 1;
    for (int axis = 0; axis < item->rank; axis++)
        count *= item->shape[axis];
    for (int64_t i = 0; port->type == OM2_STRING && i < count; i++) {
        const char *string = ((const char *const *)item->data)[i];
        if (!string)
            return failed(failure, OM2_BAD_ARGUMENT, "string %lld is a null pointer", (long long)i);
        all->bytes += (int64_t)strlen(string) + 1;
    }
    all->count += count;
    return all->count <= MAX_BYTES || failed_allocation(failure);
}

static bool measure(Elements *all, const Om2Tensor *value, const Om2Port *port, Failure *failure)
{
    *all = (Elements){ value, .length = 1, .bytes = 1 };
    if (value->kind == OM2_KIND_NONE && port->is_optional) {
        all->length = 0;
        return true;
    }
    if (port->kind != OM2_KIND_SEQUENCE)
        return measure_element(all, value, port, failure);
    if (value->kind != OM2_KIND_SEQUENCE || value->shape[0] < 0 ||
        (value->shape[0] > 0 && !value->data))
        return failed(failure, OM2_BAD_ARGUMENT,
                      "it is not a sequence\n  hint: make one with om2_sequence()");
    all->items = value->data;
    all->length = value->shape[0];
    for (int64_t i = 0; i < all->length; i++) {
        if (!measure_element(all, &all->items[i], port, failure)) {
            failure_append(failure, " (element %lld)", (long long)i);
            return false;
        }
    }
    return true;
}

static size_t bytes_of(const Om2Tensor *tensor)
{
    size_t bytes = 0;
    return dense_bytes(tensor->type, tensor->rank, tensor->shape, &bytes) ? bytes : MAX_BYTES;
}

/* Gives the tensors at `places` zeroed memory from the store. SIZE_MAX stands for none. */
static bool allocate(Parts *parts, Store *store, const size_t places[4], Failure *failure)
{
    enum { ALIGNMENT = 16 };
    size_t offsets[4], size = 0;
    for (int i = 0; i < 4; i++) {
        offsets[i] = size;
        if (places[i] != SIZE_MAX)
            size += (bytes_of(&parts->tensors[places[i]]) + ALIGNMENT) / ALIGNMENT * ALIGNMENT;
    }
    if (!store_reserve(store, size, failure))
        return false;
    for (int i = 0; i < 4; i++) {
        if (places[i] == SIZE_MAX)
            continue;
        Om2Tensor *tensor = &parts->tensors[places[i]];
        tensor->data = store->data + offsets[i];
        tensor->capacity = bytes_of(tensor);
    }
    return true;
}

static void fill_table(int64_t *table, int width, const Elements *all)
{
    for (int64_t i = 0; i < all->length; i++) {
        for (int axis = 0; axis < width; axis++)
            *table++ = axis < all->items[i].rank ? all->items[i].shape[axis] : -1;
    }
}

/* `codes` come as pointers. */
static void fill_words(char *words, char *codes, const Elements *all)
{
    for (int64_t i = 0, code = 1; i < all->count; i++, codes += sizeof code) {
        const char *string = NULL;
        memcpy((void *)&string, codes, sizeof string);
        memcpy(codes, &code, sizeof code);
        // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): allocate() has set `words`
        code = stpcpy(words + code, string) + 1 - words;
    }
}

static Om2Tensor data_part(const Om2Port *port, const Elements *all)
{
    Om2Tensor part = { .type = data_type(port->type), .rank = 1, .shape = { all->count } };
    if (port->kind == OM2_KIND_SEQUENCE)
        return part;
    part.rank = port->rank;
    for (int axis = 0; axis < port->rank; axis++)
        part.shape[axis] = all->length > 0                 ? all->items->shape[axis]
                           : port->shape[axis] == OM2_OPEN ? 0
                                                           : port->shape[axis];
    return part;
}

static bool split(Parts *parts, size_t index, Places at, const Om2Tensor *value, Failure *failure)
{
    const Om2Port *port = &parts->ports[index];
    Om2Tensor *tensors = parts->tensors;
    Elements all;
    if (!measure(&all, value, port, failure))
        return false;
    tensors[index] = data_part(port, &all);
    if (at.flag)
        tensors[at.flag] = (Om2Tensor){ .type = OM2_BOOL };
    if (at.table)
        tensors[at.table] =
            (Om2Tensor){ .type = OM2_I64, .rank = 2, .shape = { all.length, table_width(port) } };
    if (at.words)
        tensors[at.words] = (Om2Tensor){ .type = OM2_U8, .rank = 1, .shape = { all.bytes } };
    const size_t places[] = { index, at.flag ? at.flag : SIZE_MAX, at.table ? at.table : SIZE_MAX,
                              at.words ? at.words : SIZE_MAX };
    if (!allocate(parts, &parts->stores[index], places, failure))
        return false;

    char *next = parts->stores[index].data; /* the data come first */
    for (int64_t i = 0; i < all.length; next += bytes_of(&all.items[i++])) {
        if (all.items[i].data)
            memcpy(next, all.items[i].data, bytes_of(&all.items[i]));
    }
    if (at.flag)
        *(bool *)tensors[at.flag].data = value->kind != OM2_KIND_NONE;
    if (at.table)
        fill_table(tensors[at.table].data, table_width(port), &all);
    if (at.words)
        fill_words(tensors[at.words].data, parts->stores[index].data, &all);
    return true;
}

bool parts_split(Parts *parts, const Om2Tensor *inputs, Failure *failure)
{
    for (size_t i = 0, next = parts->count; i < parts->count; i++) {
        const Om2Port *port = &parts->ports[i];
        parts->tensors[i] = inputs[i];
        if (!port_is_plain(port) && !split(parts, i, next_places(port, &next), &inputs[i], failure))
            return failed_at_port(failure, "input", i, port);
    }
    return true;
}

bool parts_expect(Parts *parts, const Om2Tensor *outputs, Failure *failure)
{
    memset(parts->tensors, 0, parts->list.count * sizeof(Om2Tensor));
    for (size_t i = 0; i < parts->count; i++) {
        const Om2Port *port = &parts->ports[i];
        Om2Tensor *tensor = &parts->tensors[i];
        if (port->kind == OM2_KIND_TENSOR) {
            *tensor = outputs[i];
            tensor->kind = port->is_optional ? OM2_KIND_TENSOR : tensor->kind;
            tensor->type = port->type == OM2_STRING ? data_type(tensor->type) : tensor->type;
        } else if (outputs[i].data && outputs[i].data != outputs[i].lent) {
            failure_set(
                failure, OM2_BAD_ARGUMENT,
                "a sequence is always in the context's memory\n  hint: leave its data NULL");
            return failed_at_port(failure, "output", i, port);
        }
    }
    return true;
}

void parts_describe(const Parts *parts, Om2Tensor *outputs)
{
    for (size_t i = 0, next = parts->count; i < parts->count; i++) {
        Places at = next_places(&parts->ports[i], &next);
        const Om2Tensor *shaped = &parts->tensors[at.table ? at.table : i];
        outputs[i].kind = parts->ports[i].kind;
        outputs[i].type = parts->ports[i].type;
        outputs[i].rank = at.table ? 1 : shaped->rank;
        memcpy(outputs[i].shape, shaped->shape, (size_t)outputs[i].rank * sizeof(int64_t));
    }
}

static void point_at_words(const Om2Tensor *codes, const Om2Tensor *words)
{
    for (size_t at = 0, bytes = bytes_of(codes); at < bytes; at += sizeof(int64_t)) {
        int64_t code = 0;
        memcpy(&code, (char *)codes->data + at, sizeof code);
        const char *string = (const char *)words->data + code;
        memcpy((char *)codes->data + at, (const void *)&string, sizeof string);
    }
}

static void list_elements(Om2Tensor *items, Om2Type type, char *data, const Om2Tensor *table)
{
    for (int64_t i = 0; i < table->shape[0]; i++) {
        const int64_t *row = (const int64_t *)table->data + i * table->shape[1];
        Om2Tensor *item = &items[i];
        *item = (Om2Tensor){ .type = type, .data = data, .lent = data };
        for (; item->rank < table->shape[1] && row[item->rank] >= 0; item->rank++)
            item->shape[item->rank] = row[item->rank];
        item->capacity = bytes_of(item);
        data += item->capacity;
    }
}

bool parts_join(Parts *parts, Om2Tensor *outputs, Failure *failure)
{
    const Om2Tensor *tensors = parts->tensors;
    for (size_t i = 0, next = parts->count; i < parts->count; i++) {
        const Om2Port *port = &parts->ports[i];
        Places at = next_places(port, &next);
        Om2Tensor value = tensors[i];
        value.type = port->type;
        if (at.words)
            point_at_words(&tensors[i], &tensors[at.words]);
        if (at.table) {
            int64_t length = tensors[at.table].shape[0];
            size_t bytes = (size_t)length * sizeof(Om2Tensor);
            if (!store_reserve(&parts->stores[i], bytes, failure))
                return false;
            void *items = parts->stores[i].data;
            list_elements(items, port->type, value.data, &tensors[at.table]);
            value = (Om2Tensor){ OM2_KIND_SEQUENCE,   port->type,    .rank = 1,
                                 .shape = { length }, .data = items, .capacity = bytes,
                                 .lent = items };
        }
        if (at.flag && !*(const unsigned char *)tensors[at.flag].data)
            value.kind = OM2_KIND_NONE;
        outputs[i] = value;
    }
    return true;
}
