/* Builds the tree from libyaml's events, since its own loader bounds nothing. */
#include "frontend/yaml_tree.h"

#include "frontend/common.h"

#include <yaml.h>

enum {
    /* A subgraph takes up to four levels, and a tensor one for each axis. */
    MAX_NESTING = 4 * MAX_GRAPH_DEPTH + MAX_RANK + 8,
    MAX_ALIASED_ITEMS = 1000000,
    BYTES_PER_ITEM = 64, /* long text weighs more */
};

typedef struct TreeParser {
    yaml_parser_t yaml;
    yaml_event_t event; /* the current one */
    const char *text;
    size_t size;
    GPtrArray *items;
    GHashTable *anchors;
    size_t aliased_items;
    GError **error;
} TreeParser;

static void item_free(void *pointer)
{
    Item *item = pointer;
    if (item->children)
        g_ptr_array_unref(item->children);
    g_free(item->text);
    g_free(item);
}

static Item place_of(yaml_mark_t mark)
{
    return (Item){ .line = (int)mark.line + 1, .column = (int)mark.column + 1 };
}

/* Errors of encoding come with an offset only. */
static Item place_of_offset(const TreeParser *parser, size_t offset)
{
    Item place = { .line = 1, .column = 1 };
    for (size_t i = 0; i < MIN(offset, parser->size); i++) {
        bool ends_line = parser->text[i] == '\n';
        place.line += ends_line;
        place.column = ends_line ? 1 : place.column + ((parser->text[i] & 0xc0) != 0x80);
    }
    return place;
}

static bool report_syntax(const TreeParser *parser)
{
    const yaml_parser_t *yaml = &parser->yaml;
    const char *problem = yaml->problem;
    if (yaml->error == YAML_READER_ERROR) {
        Item place = place_of_offset(parser, yaml->problem_offset);
        return item_error(parser->error, &place,
                          "this is not text in UTF-8: %s\n  hint: save the file as UTF-8", problem);
    }
    Item place = place_of(yaml->problem_mark);
    if (yaml->error == YAML_MEMORY_ERROR)
        return item_error(parser->error, &place,
                          "there is not enough memory to read it\n  hint: raise `ulimit -v`");
    g_autofree char *context = yaml->context ? g_strdup_printf(" (%s from line %zu)", yaml->context,
                                                               yaml->context_mark.line + 1)
                                             : g_strdup("");
    return item_error(
        parser->error, &place,
        "this is not valid YAML: %s%s\n"
        "  hint: check the indentation and brackets, and quote names with punctuation",
        problem, context);
}

static bool advance(TreeParser *parser)
{
    yaml_event_delete(&parser->event);
    return yaml_parser_parse(&parser->yaml, &parser->event) || report_syntax(parser);
}

static Item *add_item(TreeParser *parser, ItemKind kind, const char *text)
{
    Item *item = g_new(Item, 1);
    *item = place_of(parser->event.start_mark);
    item->kind = kind;
    item->text = g_strdup(text);
    item->weight = 1 + strlen(text) / BYTES_PER_ITEM;
    g_ptr_array_add(parser->items, item);
    return item;
}

static bool read_tag(const TreeParser *parser, Item *item, const char *tag)
{
    if (!tag)
        return true;
    if (strcmp(tag, TEXT_TAG) == 0)
        item->tag = TAG_TEXT;
    else if (strcmp(tag, OTHER_TAG) == 0)
        item->tag = TAG_OTHER;
    else if (strcmp(tag, "!") != 0 &&
             !g_regex_match_simple("^tag:yaml.org,2002:(null|bool|int|float|seq|map)$", tag, 0, 0))
        return item_error(parser->error, item,
                          "the tag \"%s\" has no meaning here\n"
                          "  hint: write plain lists and numbers, as yaml.safe_dump() does",
                          escaped_name(tag));
    return true;
}

bool text_is_null(const char *text)
{
    static const char *const nulls[] = { "", "~", "null", "Null", "NULL", NULL };
    return g_strv_contains(nulls, text);
}

static Item *parse_scalar(TreeParser *parser)
{
    const char *text = (const char *)parser->event.data.scalar.value;
    Item *item = add_item(parser, ITEM_SCALAR, text);
    if (!read_tag(parser, item, (const char *)parser->event.data.scalar.tag))
        return NULL;
    if (strlen(text) != parser->event.data.scalar.length) {
        item_set_error(parser->error, item, "text cannot hold \\0\n  hint: remove it");
        return NULL;
    }
    bool is_plain = parser->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE && !item->tag;
    if (is_plain && text_is_null(text))
        item->kind = ITEM_NULL;
    if (is_plain && strcmp(text, "<<") == 0)
        item->tag = TAG_MERGE;
    return item;
}

static Item *parse_alias(TreeParser *parser)
{
    const char *anchor = (const char *)parser->event.data.alias.anchor;
    Item *item = g_hash_table_lookup(parser->anchors, anchor);
    Item place = place_of(parser->event.start_mark);
    if (!item) {
        item_set_error(parser->error, &place,
                       "there is no anchor &%s before this alias\n"
                       "  hint: define it first, outside the item that uses it",
                       anchor);
        return NULL;
    }
    parser->aliased_items += item->weight;
    if (parser->aliased_items <= MAX_ALIASED_ITEMS)
        return item;
    item_set_error(parser->error, &place,
                   "aliases expand to more than %d items\n"
                   "  hint: define a large constant once and use it by name",
                   MAX_ALIASED_ITEMS);
    return NULL;
}

static bool check_keys(const TreeParser *parser, const Item *map, GHashTable *keys)
{
    for (guint i = 0; i < map_length(map); i++) {
        const Item *key = map_key(map, i), *first = g_hash_table_lookup(keys, key->text);
        if (key->children)
            return item_expect(key, ITEM_SCALAR, "a name as the key", parser->error);
        if (first)
            return item_error(parser->error, key,
                              "the key \"%s\" is given twice, first at %d:%d\n"
                              "  hint: remove or rename one of them",
                              escaped_name(key->text), first->line, first->column);
        g_hash_table_insert(keys, key->text, (void *)key);
    }
    return true;
}

static void append_entry(GPtrArray *entries, const Item *map, guint position)
{
    g_ptr_array_add(entries, (void *)map_key(map, position));
    g_ptr_array_add(entries, (void *)map_value(map, position));
}

/* `<<: *other` stands for those entries of the other map that this one lacks. */
static bool finish_map(const TreeParser *parser, Item *map)
{
    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
    if (!check_keys(parser, map, keys))
        return false;
    if (!g_hash_table_contains(keys, "<<"))
        return true;

    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    for (guint i = 0; i < map_length(map); i++) {
        const Item *others = map_key(map, i)->tag == TAG_MERGE ? map_value(map, i) : NULL;
        if (!others)
            append_entry(entries, map, i);
        for (guint j = 0; j < list_length(others); j++) {
            const Item *other = list_at(others, j);
            if (!item_expect(other, ITEM_MAP, "a mapping to merge", parser->error))
                return false;
            for (guint k = 0; k < map_length(other); k++) {
                if (g_hash_table_add(keys, map_key(other, k)->text))
                    append_entry(entries, other, k);
            }
        }
    }
    g_ptr_array_unref(map->children);
    map->children = g_steal_pointer(&entries);
    return true;
}

static bool check_nesting(const TreeParser *parser, const Item *item, int depth)
{
    return depth + item->height <= MAX_NESTING ||
           item_error(parser->error, item,
                      "lists and mappings are nested more than %d levels deep\n"
                      "  hint: check for brackets that are never closed",
                      MAX_NESTING);
}

static Item *parse_item(TreeParser *parser, int depth);

static Item *parse_collection(TreeParser *parser, ItemKind kind, const yaml_char_t *tag, int depth)
{
    Item *item = add_item(parser, kind, "");
    item->children = g_ptr_array_new();
    if (!read_tag(parser, item, (const char *)tag))
        return NULL;
    while (check_nesting(parser, item, depth) && advance(parser)) {
        if (parser->event.type == YAML_SEQUENCE_END_EVENT)
            return item;
        if (parser->event.type == YAML_MAPPING_END_EVENT)
            return finish_map(parser, item) ? item : NULL;
        Item *child = parse_item(parser, depth + 1);
        if (!child)
            return NULL;
        g_ptr_array_add(item->children, child);
        item->height = MAX(item->height, child->height + 1);
        item->weight += child->weight;
    }
    return NULL;
}

/* Starts at the item's first event and ends at its last. */
static Item *parse_item(TreeParser *parser, int depth)
{
    const yaml_event_t *event = &parser->event;
    g_autofree char *anchor = NULL;
    Item *item = NULL;
    if (event->type == YAML_ALIAS_EVENT)
        return parse_alias(parser);
    if (event->type == YAML_SCALAR_EVENT) {
        anchor = g_strdup((const char *)event->data.scalar.anchor);
        item = parse_scalar(parser);
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        anchor = g_strdup((const char *)event->data.sequence_start.anchor);
        item = parse_collection(parser, ITEM_LIST, event->data.sequence_start.tag, depth);
    } else {
        anchor = g_strdup((const char *)event->data.mapping_start.anchor);
        item = parse_collection(parser, ITEM_MAP, event->data.mapping_start.tag, depth);
    }
    if (item && anchor)
        g_hash_table_insert(parser->anchors, g_steal_pointer(&anchor), item);
    return item;
}

/* The one document that is not empty: a stray `---` makes an empty one. */
static const Item *parse_stream(TreeParser *parser)
{
    const Item *root = NULL;
    while (advance(parser)) {
        if (parser->event.type == YAML_STREAM_END_EVENT) {
            if (!root)
                item_set_error(parser->error, &(Item){ .line = 1, .column = 1 },
                               "the file is empty\n  hint: check that it was saved");
            return root;
        }
        if (parser->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        const Item *document = advance(parser) ? parse_item(parser, 0) : NULL;
        if (!document)
            return NULL;
        if (root && document->kind != ITEM_NULL) {
            item_set_error(parser->error, document,
                           "a second document starts here\n"
                           "  hint: keep one in a file, with no `---` inside it");
            return NULL;
        }
        if (document->kind != ITEM_NULL)
            root = document;
    }
    return NULL;
}

const Item *tree_parse(const char *text, size_t size, GPtrArray **items, GError **error)
{
    g_autoptr(GHashTable) anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    *items = g_ptr_array_new_with_free_func(item_free);
    TreeParser parser = {
        .text = text, .size = size, .items = *items, .anchors = anchors, .error = error
    };
    if (!yaml_parser_initialize(&parser.yaml))
        g_error("out of memory");
    yaml_parser_set_input_string(&parser.yaml, (const unsigned char *)text, size);
    const Item *root = parse_stream(&parser);
    yaml_event_delete(&parser.event);
    yaml_parser_delete(&parser.yaml);
    return root;
}
