#include "ops/signature.h"

#include <stdlib.h>

static const Interval unbounded = { 0, INT64_MAX };

static bool skip(const char **text, const char *prefix)
{
    bool found = g_str_has_prefix(*text, prefix);
    *text += found ? strlen(prefix) : 0;
    return found;
}

static int64_t parse_number(const char **text, int64_t absent)
{
    char *end = NULL;
    if (!g_ascii_isdigit(**text))
        return absent;
    int64_t number = strtol(*text, &end, 10);
    *text = end;
    return number;
}

static Interval parse_interval(const char **text)
{
    int64_t low = parse_number(text, unbounded.low);
    return (Interval){ low, skip(text, "..") ? parse_number(text, unbounded.high) : low };
}

static TypeSet parse_class(const char **text)
{
    static const struct {
        const char *name;
        TypeSet types;
    } classes[] = {
        { "any", ALL_TYPES },
        { "bool", BOOLS },
        { "byte", BYTES },
        { "float", FLOATS },
        { "index", TYPE_BIT(OM2_I32) | TYPE_BIT(OM2_I64) },
        { "integer", INTEGERS },
        { "number", NUMBERS },
        { "scale", FLOATS | TYPE_BIT(OM2_F8E8M0) },
        { "tensor", MODEL_TYPES },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++) {
        if (skip(text, classes[i].name))
            return classes[i].types;
    }
    g_assert_not_reached();
}

static Parameter parse_parameter(const char **text)
{
    Parameter parameter = { .ranks = unbounded, .opsets = unbounded };
    size_t length = strcspn(*text, " ?*:[@");
    g_assert(length > 0 && length < MAX_PARAMETER_NAME);
    memcpy(parameter.name, *text, length);
    *text += length;
    parameter.optional = skip(text, "?");
    parameter.variadic = skip(text, "*");
    parameter.takes_any_kind = skip(text, ":value");
    parameter.takes_sequence = skip(text, ":sequence");
    if (parameter.takes_any_kind || parameter.takes_sequence)
        parameter.types = parameter.takes_any_kind ? MODEL_TYPES : ALL_TYPES;
    else if (skip(text, ":"))
        parameter.types = parse_class(text);
    if (skip(text, "[")) {
        parameter.ranks = parse_interval(text);
        skip(text, "]");
    }
    if (skip(text, "@"))
        parameter.opsets = parse_interval(text);
    skip(text, " ");
    return parameter;
}

Signature signature_parse(const char *text)
{
    Signature signature = { 0 };
    while (text && *text) {
        g_assert(signature.count < MAX_PARAMETERS);
        signature.items[signature.count++] = parse_parameter(&text);
    }
    return signature;
}

Signature signature_in_opset(const Signature *signature, int opset)
{
    Signature kept = { 0 };
    for (int i = 0; i < signature->count; i++) {
        if (interval_holds(signature->items[i].opsets, opset))
            kept.items[kept.count++] = signature->items[i];
    }
    return kept;
}

int signature_find(const Signature *signature, const char *name)
{
    for (int i = 0; i < signature->count; i++) {
        if (strcmp(signature->items[i].name, name) == 0)
            return i;
    }
    return -1;
}

const Parameter *signature_at(const Signature *signature, int position)
{
    if (position < signature->count)
        return &signature->items[position];
    bool repeats = signature->count > 0 && signature->items[signature->count - 1].variadic;
    return repeats ? &signature->items[signature->count - 1] : NULL;
}
