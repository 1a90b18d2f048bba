/* Works on a copy of the text that ends with a NUL, and decodes each string where it lies. */
#include "package/json_parser.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>

enum { MAX_DEPTH = 64 };

static const char digits[] = "0123456789";

static json_t *parse_value(char **next, int depth);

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
    if (high >> 10 != 0xd800 >> 10 || **next != '\\')
        return high;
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

/* After the opening quote. jansson checks that the result is UTF-8. */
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

static json_t *parse_number(char **next)
{
    const char *first = *next + (**next == '-');
    size_t length = strspn(first, digits);
    if (length == 0)
        return NULL;
    if (!first[length] || !strchr(".eE", first[length])) {
        long long value = strtoll(*next, next, 10);
        return errno == ERANGE ? NULL : json_integer(value);
    }
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain)
        return NULL;
    double value = strtod_l(*next, next, plain);
    freelocale(plain);
    return errno == ERANGE ? NULL : json_real(value);
}

static bool parse_member(char **next, int depth, json_t *container)
{
    if (json_is_array(container))
        return json_array_append_new(container, parse_value(next, depth)) == 0;
    const char *key = accept(next, "\"") ? parse_string(next) : NULL;
    return key && accept(next, ":") &&
           json_object_set_new(container, key, parse_value(next, depth)) == 0;
}

/* After the opening bracket. Consumes `container`, which may be NULL. */
static json_t *parse_members(char **next, int depth, json_t *container, const char *closer)
{
    if (!container || accept(next, closer))
        return container;
    while (depth < MAX_DEPTH && parse_member(next, depth + 1, container)) {
        if (accept(next, closer))
            return container;
        if (!accept(next, ","))
            break;
    }
    json_decref(container);
    return NULL;
}

static json_t *parse_value(char **next, int depth)
{
    if (accept(next, "\""))
        return json_string(parse_string(next));
    if (accept(next, "{"))
        return parse_members(next, depth, json_object(), "}");
    if (accept(next, "["))
        return parse_members(next, depth, json_array(), "]");
    if (accept(next, "true"))
        return json_true();
    if (accept(next, "false"))
        return json_false();
    return accept(next, "null") ? json_null() : parse_number(next);
}

json_t *parse_json(Span text, const char *name, Failure *failure)
{
    char *copy = calloc(text.size + 1, 1), *next = copy;
    if (!copy) {
        (void)failed_allocation(failure);
        return NULL;
    }
    memcpy(copy, text.data, text.size);
    errno = 0;
    json_t *json = parse_value(&next, 0);
    bool is_exhausted = errno == ENOMEM;
    size_t position = (size_t)(next - copy) + strspn(next, " \t\r\n");
    free(copy);
    if (json && position == text.size)
        return json;
    json_decref(json);
    if (is_exhausted)
        (void)failed_allocation(failure);
    else
        failure_set(failure, OM2_BAD_PACKAGE, "cannot parse %s: it is not JSON at byte %zu", name,
                    position);
    return NULL;
}
