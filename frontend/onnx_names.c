#include "frontend/onnx_names.h"

#include <xxhash.h>

struct Names {
    Names *outer;
    GHashTable *meanings; /* OnnxText to Meaning */
};

typedef struct Meaning {
    Value *value;
    /* An alias has these instead, until it is first resolved. */
    Names *target_names;
    const OnnxText *target;
    bool is_being_resolved;
} Meaning;

static guint hash_name(const void *name)
{
    const OnnxText *text = name;
    return (guint)XXH3_64bits(text->data, text->len);
}

static gboolean same_name(const void *a, const void *b)
{
    return onnx_text_equal(*(const OnnxText *)a, *(const OnnxText *)b);
}

Names *names_new(Names *outer)
{
    Names *names = g_new(Names, 1);
    *names = (Names){ outer, g_hash_table_new_full(hash_name, same_name, NULL, g_free) };
    return names;
}

void names_free(Names *names)
{
    g_hash_table_unref(names->meanings);
    g_free(names);
}

static bool add(Names *names, const OnnxText *name, Meaning meaning, GError **error)
{
    return name->len == 0 ||
           g_hash_table_insert(names->meanings, (void *)name,
                               g_memdup2(&meaning, sizeof meaning)) ||
           compile_error(error, COMPILE_ERROR_INVALID,
                         "\"%s\" is defined twice\n"
                         "  hint: give each input, initializer and node output its own name",
                         escaped_name(onnx_text(*name)));
}

bool names_define(Names *names, const OnnxText *name, Value *value, GError **error)
{
    return add(names, name, (Meaning){ .value = value }, error);
}

bool names_alias(Names *names, const OnnxText *name, Names *target_names, const OnnxText *target,
                 GError **error)
{
    return add(names, name, (Meaning){ NULL, target_names, target->len ? target : NULL, false },
               error);
}

Value *names_defined(const Names *names, const OnnxText *name)
{
    const Meaning *meaning = g_hash_table_lookup(names->meanings, name);
    return meaning ? meaning->value : NULL;
}

static Meaning *find(const Names *names, const OnnxText *name, GError **error)
{
    for (; names; names = names->outer) {
        Meaning *meaning = g_hash_table_lookup(names->meanings, name);
        if (meaning)
            return meaning;
    }
    g_set_error(error, COMPILE_ERROR, COMPILE_ERROR_INVALID,
                "nothing defines \"%s\": it is no input, initializer or output of a node\n"
                "  hint: if the graph was edited, restore what produced it; or export it again",
                escaped_name(onnx_text(*name)));
    return NULL;
}

bool names_resolve(Names *names, const OnnxText *name, Value **value, GError **error)
{
    *value = NULL;
    if (name->len == 0)
        return true;
    Meaning *first = find(names, name, error), *last = first;
    while (last && last->target) {
        if (last->is_being_resolved)
            return compile_error(error, COMPILE_ERROR_INVALID,
                                 "\"%s\" is passed in a cycle from function to function\n"
                                 "  hint: check the names of the calls' inputs and outputs",
                                 escaped_name(onnx_text(*name)));
        last->is_being_resolved = true;
        last = find(last->target_names, last->target, error);
    }
    if (!last)
        return false;

    /* Every alias on the way keeps the answer, so that no chain is followed twice. */
    *value = last->value;
    while (first && first->target) {
        Meaning *next = find(first->target_names, first->target, NULL);
        *first = (Meaning){ .value = *value };
        first = next;
    }
    return true;
}
