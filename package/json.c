/* Works on a copy of the text that ends with a NUL, and decodes each string where it lies. */
#include "package/json.h"

#include <errno.h>
#include <stdlib.h>

enum { MAX_DEPTH = 64 };

static const char digits[] = "0123456789";

const Json no_json;

static bool parse_value(char **next, int depth, Json *value);

static bool accept(char **next, const char *token)
{
    *next += strspn(*next, " \t\r\n");
    bool is_there = strncmp(*next, token, strlen(token)) == 0;
    *next += is_there ? strlen(token) : 0;
    return is_there;
}

/* The value of "uXXXX", or 0. */
static unsigned long parse_code_unit(char **next)
{
    char text[5] = "";
    if (**next != 'u')
        return 0;
    strncat(text, *next + 1, 4);
    if (strspn(text, "0123456789abcdefABCDEF") < 4)
        return 0;
    *next += 5;
    return strtoul(text, NULL, 16);
}

/* After the backslash. 0 if it is malformed, or a NUL, which C strings cannot hold. */
static unsigned long parse_escape(char **next)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = **next ? strchr(letters, **next) : NULL;
    if (letter) {
        ++*next;
        return (unsigned char)meanings[letter - letters];
    }
    unsigned long high = parse_code_unit(next);
    if (high >> 11 != 0xd800 >> 11)
        return high;
    if (high >= 0xdc00 || **next != '\\')
        return 0;
    ++*next;
    unsigned long low = parse_code_unit(next);
    return low >> 10 == 0xdc00 >> 10 ? 0x10000 + ((high & 0x3ff) << 10) + (low & 0x3ff) : 0;
}

static char *put_utf8(char *end, unsigned long code)
{
    static const unsigned char leads[] = { 0, 0xc0, 0xe0, 0xf0 };
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *end++ = (char)(leads[more] | code >> 6 * more);
    while (more-- > 0)
        *end++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    return end;
}

/* After the opening quote. */
static const char *parse_string(char **next)
{
    char *start = *next, *end = start;
    while (**next != '"') {
        if ((unsigned char)**next < ' ')
            return NULL;
        char byte = *(*next)++;
        if (byte != '\\') {
            *end++ = byte;
            continue;
        }
        unsigned long code = parse_escape(next);
        if (code == 0)
            return NULL;
        end = put_utf8(end, code);
    }
    ++*next;
    *end = '\0';
    return start;
}

static bool skip_digits(char **next)
{
    size_t length = strspn(*next, digits);
    *next += length;
    return length > 0;
}

static bool skip_one_of(char **next, const char *characters)
{
    bool is_there = **next && strchr(characters, **next);
    *next += is_there;
    return is_there;
}

static bool parse_number(char **next, Json *value)
{
    const char *start = *next;
    skip_one_of(next, "-");
    if (!skip_digits(next))
        return false;
    const char *point = *next;
    if (skip_one_of(next, ".") && !skip_digits(next))
        return false;
    if (skip_one_of(next, "eE")) {
        skip_one_of(next, "+-");
        return skip_digits(next);
    }
    if (*next != point)
        return true;
    value->kind = IS_INTEGER;
    value->integer = strtoll(start, NULL, 10);
    return errno != ERANGE;
}

static bool parse_item(char **next, int depth, Json *container)
{
    /* The room doubles, so it is full when the count is 0 or a power of two. */
    size_t count = container->count;
    if ((count & (count - 1)) == 0) {
        Json *items = reallocarray(container->items, count ? 2 * count : 1, sizeof *items);
        if (!items)
            return false;
        container->items = items;
    }
    Json *item = &container->items[container->count++];
    *item = no_json;
    if (container->kind == IS_OBJECT) {
        item->key = accept(next, "\"") ? parse_string(next) : NULL;
        if (!item->key || !accept(next, ":"))
            return false;
    }
    return parse_value(next, depth, item);
}

/* After the opening bracket. */
static bool parse_items(char **next, int depth, JsonKind kind, Json *container)
{
    const char *closer = kind == IS_OBJECT ? "}" : "]";
    container->kind = kind;
    if (accept(next, closer))
        return true;
    while (depth < MAX_DEPTH && parse_item(next, depth + 1, container)) {
        if (!accept(next, ","))
            return accept(next, closer);
    }
    return false;
}

/* After a failure, `value` still holds what was allocated. */
static bool parse_value(char **next, int depth, Json *value)
{
    if (accept(next, "\"")) {
        value->kind = IS_STRING;
        value->string = parse_string(next);
        return value->string != NULL;
    }
    if (accept(next, "{"))
        return parse_items(next, depth, IS_OBJECT, value);
    if (accept(next, "["))
        return parse_items(next, depth, IS_ARRAY, value);
    if (accept(next, "true")) {
        value->kind = IS_TRUE;
        return true;
    }
    return accept(next, "false") || accept(next, "null") || parse_number(next, value);
}

Json *parse_json(Span text, const char *name, Failure *failure)
{
    Json *document = calloc(sizeof *document + text.size + 1, 1);
    if (!document) {
        (void)failed_allocation(failure);
        return NULL;
    }
    char *copy = memcpy(document + 1, text.data, text.size), *next = copy;
    errno = 0;
    bool is_parsed = parse_value(&next, 0, document);
    size_t position = (size_t)(next - copy) + strspn(next, " \t\r\n");
    if (is_parsed && position == text.size)
        return document;
    if (errno == ENOMEM)
        (void)failed_allocation(failure);
    else
        failure_set(failure, OM2_BAD_PACKAGE, "cannot parse %s: it is not JSON at byte %zu", name,
                    position);
    free_json(document);
    return NULL;
}

static void free_items(const Json *container)
{
    for (size_t i = 0; i < container->count; i++)
        free_items(&container->items[i]);
    free(container->items);
}

void free_json(Json *document)
{
    if (document)
        free_items(document);
    free(document);
}

const Json *member_of(const Json *object, const char *key)
{
    for (size_t i = 0; object->kind == IS_OBJECT && i < object->count; i++) {
        if (strcmp(object->items[i].key, key) == 0)
            return &object->items[i];
    }
    return &no_json;
}

const Json *item_of(const Json *container, size_t index)
{
    return index < container->count ? &container->items[index] : &no_json;
}
