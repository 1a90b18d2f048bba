/* Continues a text, with a package that atc compiled from GPT-2 as exported with its cache.
 *
 *   generate FOLDER [OPTION...] [PROMPT]
 *
 * The folder holds model.om2, vocab.json and merges.txt. One package reads the whole prompt and
 * then one token at a time, while its keys and values grow in place.
 */
#include "tokenizer.h"

#include <om2.h>

#include <err.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LENGTH = 1024, VOCABULARY = 50257, END_OF_TEXT = 50256 };

static const char DEFAULT_PROMPT[] = "Once upon a time, in a village by the sea,";

typedef struct Options {
    const char *folder;
    char *prompt;
    int tokens, top_k, seed;
} Options;

typedef struct Decoder {
    Om2Model *model;
    Om2Context *context;
    Om2Tensor *inputs, *outputs;
    int64_t length; /* of the text that the cache holds */
    int64_t positions[MAX_LENGTH], mask[MAX_LENGTH];
} Decoder;

static void check(Om2Status status)
{
    if (status != OM2_OK)
        errx(EXIT_FAILURE, "%s", om2_last_error());
}

static void decoder_open(Decoder *decoder, const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "model.om2", NULL);
    check(om2_load_file(path, &decoder->model));
    Om2Model *model = decoder->model;
    const Om2Port *logits = om2_output(model, 0);
    if (!logits || logits->type != OM2_F32 || logits->rank != 3 || logits->shape[2] != VOCABULARY ||
        om2_cache_count(model) == 0)
        errx(EXIT_FAILURE, "%s is not a GPT-2 with a cache", path);
    check(om2_context_create(model, 0, &decoder->context));

    /* The logits' tensor stays zeroed, so the context provides their memory. */
    decoder->inputs = g_new0(Om2Tensor, om2_input_count(model));
    decoder->outputs = g_new0(Om2Tensor, om2_output_count(model));
    for (size_t i = 0; i < om2_cache_count(model); i++) {
        Om2Tensor *cache = &decoder->outputs[om2_cache(model, i)->output];
        *cache = om2_cache_tensor(model, i, 1, MAX_LENGTH, NULL);
        cache->data = g_malloc(cache->capacity);
    }
    for (int i = 0; i < MAX_LENGTH; i++) {
        decoder->positions[i] = i;
        decoder->mask[i] = 1;
    }
    decoder->length = 0;
}

static void decoder_close(Decoder *decoder)
{
    for (size_t i = 0; i < om2_cache_count(decoder->model); i++)
        g_free(decoder->outputs[om2_cache(decoder->model, i)->output].data);
    g_free(decoder->inputs);
    g_free(decoder->outputs);
    om2_context_destroy(decoder->context);
    om2_unload(decoder->model);
}

static void set_row(Decoder *decoder, const char *name, int64_t *values, int64_t count)
{
    for (size_t i = 0; i < om2_input_count(decoder->model); i++) {
        const Om2Port *port = om2_input(decoder->model, i);
        if (strcmp(port->name, name) == 0 && port->type == OM2_I64 && port->rank == 2) {
            decoder->inputs[i] = om2_shaped_tensor(port, (int64_t[]){ 1, count }, values);
            return;
        }
    }
    errx(EXIT_FAILURE, "the model has no int64 matrix \"%s\" among its inputs", name);
}

/* Appends the tokens to the text, and returns the logits of the next, valid until the next call. */
static const float *decoder_read(Decoder *decoder, int64_t *tokens, int64_t count)
{
    set_row(decoder, "input_ids", tokens, count);
    set_row(decoder, "position_ids", decoder->positions + decoder->length, count);
    set_row(decoder, "attention_mask", decoder->mask, decoder->length + count);
    /* Input and output are the same memory, so the run writes only the new keys and values. */
    for (size_t i = 0; i < om2_cache_count(decoder->model); i++) {
        const Om2Cache *cache = om2_cache(decoder->model, i);
        decoder->inputs[cache->input] = decoder->outputs[cache->output];
    }
    check(om2_run(decoder->context, decoder->inputs, decoder->outputs));
    decoder->length += count;
    return (const float *)decoder->outputs[0].data + (count - 1) * VOCABULARY;
}

/* Draws one of the `top_k` likeliest tokens, in proportion to their probabilities. */
static int64_t choose(const float logits[VOCABULARY], int top_k, GRand *random)
{
    static int best[VOCABULARY]; /* in falling order */
    best[0] = 0;
    for (int token = 1; token < VOCABULARY; token++) {
        int place = MIN(token, top_k);
        for (; place > 0 && logits[token] > logits[best[place - 1]]; place--)
            best[place] = best[place - 1];
        best[place] = token;
    }

    int chosen = best[0];
    double total = 0;
    for (int i = 0; i < top_k; i++) {
        double weight = expf(logits[best[i]] - logits[best[0]]);
        total += weight;
        if (g_rand_double(random) * total < weight)
            chosen = best[i];
    }
    return chosen;
}

static Options parse_options(int argc, char **argv)
{
    Options options = { .tokens = 60, .top_k = 10, .seed = 1 };
    const GOptionEntry entries[] = {
        { "tokens", 0, 0, G_OPTION_ARG_INT, &options.tokens, "Write at most N tokens (60)", "N" },
        { "top-k", 0, 0, G_OPTION_ARG_INT, &options.top_k, "Draw from the K likeliest (10)", "K" },
        { "seed", 0, 0, G_OPTION_ARG_INT, &options.seed, "Seed the draws (1)", "S" },
        { 0 },
    };
    g_autoptr(GOptionContext) parser = g_option_context_new("FOLDER [PROMPT]");
    g_option_context_add_main_entries(parser, entries, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(parser, &argc, &argv, &error))
        errx(EXIT_FAILURE, "%s", error->message);
    if (argc < 2)
        errx(EXIT_FAILURE, "usage: generate FOLDER [OPTION...] [PROMPT]");
    if (options.tokens < 1 || options.top_k < 1 || options.top_k > VOCABULARY)
        errx(EXIT_FAILURE, "--tokens must be positive, and --top-k from 1 to %d", VOCABULARY);

    options.folder = argv[1];
    /* GLib leaves "--" in place if a word with a leading hyphen follows it. */
    char **words = argv + 2 + (g_strcmp0(argv[2], "--") == 0);
    options.prompt = *words ? g_strjoinv(" ", words) : g_strdup(DEFAULT_PROMPT);
    if (!g_utf8_validate(options.prompt, -1, NULL))
        errx(EXIT_FAILURE, "the prompt is not UTF-8");
    return options;
}

static void continue_text(Decoder *decoder, const Tokenizer *tokenizer, const Options *options)
{
    g_autoptr(GArray) prompt = tokenizer_encode(tokenizer, options->prompt);
    if (prompt->len == 0 || prompt->len > MAX_LENGTH)
        errx(EXIT_FAILURE, "the prompt has %u tokens, but the model takes 1 to %d", prompt->len,
             MAX_LENGTH);
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)options->seed);

    fputs(options->prompt, stdout);
    const float *logits = decoder_read(decoder, &g_array_index(prompt, int64_t, 0), prompt->len);
    gint64 start = g_get_monotonic_time();
    for (int written = 1;; written++) {
        int64_t token = choose(logits, options->top_k, random);
        if (token == END_OF_TEXT)
            break;
        tokenizer_print(tokenizer, token, stdout);
        fflush(stdout);
        if (written == options->tokens || decoder->length == MAX_LENGTH)
            break;
        logits = decoder_read(decoder, &token, 1);
    }
    double seconds = 1e-6 * (double)(g_get_monotonic_time() - start);
    putchar('\n');
    fflush(stdout);
    if (decoder->length > prompt->len)
        fprintf(stderr, "\n%.0f tokens a second\n",
                (double)(decoder->length - prompt->len) / seconds);
}

int main(int argc, char **argv)
{
    setlocale(LC_ALL, "");
    Options options = parse_options(argc, argv);
    Tokenizer *tokenizer = tokenizer_load(options.folder);
    Decoder decoder;
    decoder_open(&decoder, options.folder);

    continue_text(&decoder, tokenizer, &options);

    decoder_close(&decoder);
    tokenizer_free(tokenizer);
    g_free(options.prompt);
    return EXIT_SUCCESS;
}
