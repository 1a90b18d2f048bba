#include "emit/entries.h"

Entries entries_start(Text *text)
{
    return (Entries){ text, g_ptr_array_new(), g_hash_table_new(g_str_hash, g_str_equal) };
}

void entries_finish(Entries *entries)
{
    Text *text = entries->text;
    text_line(text, "const int64_t formulas[] = {");
    for (guint i = 0; i < entries->formulas->len; i++)
        text_line(text, "    [%u] = %s,", i, (const char *)entries->formulas->pdata[i]);
    text_line(text, "    0 };");
    g_ptr_array_unref(entries->formulas);
    g_hash_table_unref(entries->references);
}

const char *formula_entry(Entries *entries, const char *formula)
{
    const char *reference = g_hash_table_lookup(entries->references, formula);
    if (!reference) {
        reference = piece(entries->text, "FORMULA(%u)", entries->formulas->len);
        g_ptr_array_add(entries->formulas, (char *)formula);
        g_hash_table_insert(entries->references, (char *)formula, (char *)reference);
    }
    return reference;
}

const char *dim_entry(Entries *entries, Dim dim)
{
    const char *formula = c_dim(entries->text, dim);
    return dim_is_static(dim) && dim_value(dim) >= 0 ? formula : formula_entry(entries, formula);
}

const char *operand_entry(Entries *entries, const Buffer *buffer, Dim start)
{
    static const char *const spaces[] = { "SPACE_INPUT", "SPACE_OUTPUT", "SPACE_WEIGHTS",
                                          "SPACE_ARENA" };
    const char *position = dim_entry(entries, buffer->position);
    return piece(entries->text, "{ %s, %s, %s }", spaces[buffer->space], position,
                 dim_entry(entries, bytes_of(buffer->type, start)));
}
