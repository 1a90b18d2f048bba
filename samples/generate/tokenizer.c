/* The two files spell each byte as a visible character, and here a "piece" is a token spelt so. */
#include "tokenizer.h"

#include <err.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdlib.h>

enum { BYTE_VALUES = 256 };

/* No token reaches across two of these. */
static const char WORD[] =
    "'s|'t|'re|'ve|'m|'ll|'d| ?\\p{L}+| ?\\p{N}+| ?[^\\s\\p{L}\\p{N}]+|\\s+(?!\\S)|\\s+";

struct Tokenizer {
    json_t *tokens;     /* by piece */
    GHashTable *pieces; /* by token */
    GHashTable *ranks;  /* of the merges, from 1, by "LEFT RIGHT" */
    gunichar spelling[BYTE_VALUES];
    guchar bytes[2 * BYTE_VALUES]; /* by spelling */
};

static void spell_bytes(Tokenizer *tokenizer)
{
    gunichar spare = BYTE_VALUES;
    for (gunichar byte = 0; byte < BYTE_VALUES; byte++) {
        bool is_visible = (byte >= '!' && byte <= '~') || (byte >= 0xA1 && byte != 0xAD);
        tokenizer->spelling[byte] = is_visible ? byte : spare++;
        tokenizer->bytes[tokenizer->spelling[byte]] = (guchar)byte;
    }
}

static void read_vocabulary(Tokenizer *tokenizer, const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "vocab.json", NULL);
    json_error_t error;
    tokenizer->tokens = json_load_file(path, 0, &error);
    if (!tokenizer->tokens)
        errx(EXIT_FAILURE, "%s: %s", path, error.text);

    tokenizer->pieces = g_hash_table_new(NULL, NULL);
    const char *piece;
    json_t *token;
    json_object_foreach(tokenizer->tokens, piece, token) g_hash_table_insert(
        tokenizer->pieces, GINT_TO_POINTER(json_integer_value(token)), (char *)piece);
}

static void read_merges(Tokenizer *tokenizer, const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "merges.txt", NULL), *text = NULL;
    g_autoptr(GError) error = NULL;
    if (!g_file_get_contents(path, &text, NULL, &error))
        errx(EXIT_FAILURE, "%s", error->message);

    tokenizer->ranks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char **lines = g_strsplit_set(text, "\n", 0);
    for (int i = 0; lines[i]; i++)
        g_hash_table_insert(tokenizer->ranks, lines[i], GINT_TO_POINTER(i + 1));
}

Tokenizer *tokenizer_load(const char *folder)
{
    Tokenizer *tokenizer = g_new0(Tokenizer, 1);
    spell_bytes(tokenizer);
    read_vocabulary(tokenizer, folder);
    read_merges(tokenizer, folder);
    return tokenizer;
}

void tokenizer_free(Tokenizer *tokenizer)
{
    g_hash_table_unref(tokenizer->ranks);
    g_hash_table_unref(tokenizer->pieces);
    json_decref(tokenizer->tokens);
    g_free(tokenizer);
}

/* Joins the two neighbours whose merge was learnt first. Returns false if none can be joined. */
static bool merge_once(const Tokenizer *tokenizer, GPtrArray *pieces)
{
    char **piece = (char **)pieces->pdata;
    int best_rank = G_MAXINT;
    guint best = 0;
    for (guint i = 0; i + 1 < pieces->len; i++) {
        g_autofree char *pair = g_strjoin(" ", piece[i], piece[i + 1], NULL);
        int rank = GPOINTER_TO_INT(g_hash_table_lookup(tokenizer->ranks, pair));
        if (rank > 0 && rank < best_rank) {
            best_rank = rank;
            best = i;
        }
    }
    if (best_rank == G_MAXINT)
        return false;
    char *joined = g_strconcat(piece[best], piece[best + 1], NULL);
    g_ptr_array_remove_range(pieces, best, 2);
    g_ptr_array_insert(pieces, (int)best, joined);
    return true;
}

static void encode_word(const Tokenizer *tokenizer, const char *word, GArray *tokens)
{
    g_autoptr(GPtrArray) pieces = g_ptr_array_new_with_free_func(g_free);
    for (const guchar *byte = (const guchar *)word; *byte; byte++)
        g_ptr_array_add(pieces, g_ucs4_to_utf8(&tokenizer->spelling[*byte], 1, NULL, NULL, NULL));
    while (merge_once(tokenizer, pieces))
        continue;
    for (guint i = 0; i < pieces->len; i++) {
        const json_t *entry = json_object_get(tokenizer->tokens, pieces->pdata[i]);
        if (!entry)
            errx(EXIT_FAILURE, "vocab.json lacks \"%s\"", (char *)pieces->pdata[i]);
        int64_t token = json_integer_value(entry);
        g_array_append_val(tokens, token);
    }
}

GArray *tokenizer_encode(const Tokenizer *tokenizer, const char *text)
{
    GArray *tokens = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(GRegex) words = g_regex_new(WORD, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(words, text, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *word = g_match_info_fetch(match, 0);
        encode_word(tokenizer, word, tokens);
    }
    return tokens;
}

void tokenizer_print(const Tokenizer *tokenizer, int64_t token, FILE *stream)
{
    const char *piece = g_hash_table_lookup(tokenizer->pieces, GINT_TO_POINTER(token));
    if (!piece)
        errx(EXIT_FAILURE, "vocab.json lacks token %d", (int)token);
    for (; *piece; piece = g_utf8_next_char(piece)) {
        gunichar spelling = g_utf8_get_char(piece);
        if (spelling >= G_N_ELEMENTS(tokenizer->bytes))
            errx(EXIT_FAILURE, "vocab.json is not a byte-level vocabulary");
        fputc(tokenizer->bytes[spelling], stream);
    }
}
