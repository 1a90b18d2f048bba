/* libFuzzer's side of the targets: `fuzzer --target=NAME [OPTION]... [CORPUS or INPUT]...`
 * libFuzzer passes over flags with two dashes. The working directory takes a scratch file. */
#include "frontend/protobuf_file.h"
#include "test/fuzz/targets.h"

#include <stdlib.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

static const FuzzTarget *target;

/* NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer declares it */
int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    (void)count;
    for (target = fuzz_targets; target->name; target++) {
        g_autofree char *flag = g_strconcat("--target=", target->name, NULL);
        if (g_strv_contains((const char *const *)*arguments, flag))
            return 0;
    }
    g_printerr("--target=NAME must name one of the targets in test/fuzz/targets.c\n");
    exit(EXIT_FAILURE);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_one(target, ".", data, size);
    return 0;
}

enum { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_COUNTED = 2, WIRE_FIXED32 = 5 };

/* Offsets into a message. `payload` follows the key and any length. */
typedef struct Field {
    uint64_t key, start, payload, end;
} Field;

/* False if the bytes are no protobuf message. */
static bool choose_field(const GByteArray *message, GRand *random, Field *chosen)
{
    int count = 0;
    for (Field field = { 0 }; field.end < message->len;) {
        uint64_t value = 0;
        field.start = field.end;
        if (!read_varint(message->data, message->len, &field.end, &field.key) || field.key < 8)
            return false;
        field.payload = field.end;
        int wire = (int)(field.key % 8);
        if (wire == WIRE_FIXED64 || wire == WIRE_FIXED32)
            field.end += wire == WIRE_FIXED64 ? 8 : 4;
        else if (wire > WIRE_COUNTED ||
                 !read_varint(message->data, message->len, &field.end, &value))
            return false;
        if (wire == WIRE_COUNTED) {
            field.payload = field.end;
            field.end += MIN(value, message->len);
        }
        if (field.end > message->len)
            return false;
        /* Long fields hold the nodes, so they get more turns. */
        int weight = 1 + (int)(field.end - field.start) / 16;
        count += weight;
        if (g_rand_int_range(random, 0, count) < weight)
            *chosen = field;
    }
    return count > 0;
}

static void append_varint(GByteArray *bytes, uint64_t value)
{
    do {
        guint8 byte = (value & 0x7f) | (value > 0x7f ? 0x80 : 0);
        g_byte_array_append(bytes, &byte, 1);
    } while (value >>= 7);
}

static void mutate_bytes(GByteArray *bytes)
{
    enum { GROWTH = 16 };
    guint size = bytes->len;
    g_byte_array_set_size(bytes, size + GROWTH);
    g_byte_array_set_size(bytes, LLVMFuzzerMutate(bytes->data, size, bytes->len));
}

/* Small, or next to a power of two, and of either sign. */
static uint64_t awkward_number(GRand *random)
{
    uint64_t size = g_rand_boolean(random) ? (uint64_t)g_rand_int_range(random, 0, 24)
                                           : UINT64_C(1) << g_rand_int_range(random, 0, 64);
    return (g_rand_int_range(random, 0, 4) ? size : -size) - g_rand_boolean(random);
}

/* Drops, repeats or changes one field, at any depth, and keeps the lengths around it right. */
static void mutate_message(GByteArray *message, GRand *random)
{
    enum { DROP, REPEAT, CHOICES = 16 };
    Field field = { 0 };
    if (!choose_field(message, random, &field)) {
        mutate_bytes(message);
        return;
    }
    g_autoptr(GByteArray) result = g_byte_array_new();
    g_autoptr(GByteArray) payload = g_byte_array_new();
    int choice = g_rand_int_range(random, 0, CHOICES);
    g_byte_array_append(result, message->data, choice == REPEAT ? field.end : field.start);
    g_byte_array_append(payload, message->data + field.payload, field.end - field.payload);
    if (choice != DROP) {
        append_varint(result, field.key);
        if (field.key % 8 == WIRE_COUNTED) {
            mutate_message(payload, random);
            append_varint(result, payload->len);
        } else if (field.key % 8 == WIRE_VARINT) {
            append_varint(g_byte_array_set_size(payload, 0), awkward_number(random));
        } else {
            LLVMFuzzerMutate(payload->data, payload->len, payload->len);
        }
        g_byte_array_append(result, payload->data, payload->len);
    }
    g_byte_array_append(result, message->data + field.end, message->len - field.end);
    g_byte_array_append(g_byte_array_set_size(message, 0), result->data, result->len);
}

static bool is_in_word(const GByteArray *text, guint i)
{
    int byte = i < text->len ? text->data[i] : 0;
    return byte && (g_ascii_isalnum(byte) || strchr("\"_.-", byte));
}

/* A number, or any word with its quotes. Empty if there is none. */
static Field choose_word(const GByteArray *text, bool is_number, GRand *random)
{
    Field chosen = { 0 };
    int count = 0;
    for (guint start = 0, end = 0; start < text->len; start = ++end) {
        while (is_in_word(text, end))
            end++;
        if (end > start && (!is_number || g_ascii_isdigit(text->data[end - 1])) &&
            g_rand_int_range(random, 0, ++count) == 0)
            chosen = (Field){ .start = start, .end = end };
    }
    return chosen;
}

/* Replaces a word with a number, or with another word of the text. */
static void mutate_text(GByteArray *text, GRand *random)
{
    Field old = choose_word(text, g_rand_boolean(random), random);
    Field other = choose_word(text, false, random);
    const char *data = (const char *)text->data;
    g_autoptr(GString) result = g_string_new_len(data, (gssize)old.start);
    if (g_rand_int_range(random, 0, 3))
        g_string_append_printf(result, "%" G_GINT64_FORMAT, (int64_t)awkward_number(random));
    else
        g_string_append_len(result, data + other.start, (gssize)(other.end - other.start));
    g_string_append_len(result, data + old.end, (gssize)(text->len - old.end));
    g_byte_array_append(g_byte_array_set_size(text, 0), (guint8 *)result->str, result->len);
}

/* Changing bytes alone seldom gets an input past its parser. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    if (seed % (target->is_protobuf ? 8 : 3) == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GByteArray) input = g_byte_array_append(g_byte_array_new(), data, size);
    (target->is_protobuf ? mutate_message : mutate_text)(input, random);
    if (input->len == 0 || input->len > max_size)
        return LLVMFuzzerMutate(data, size, max_size);
    memcpy(data, input->data, input->len);
    return input->len;
}
