/* GPT-2's byte-level byte-pair encoding: text to tokens, and back. */
#ifndef GENERATE_TOKENIZER_H
#define GENERATE_TOKENIZER_H

#include <glib.h>
#include <stdint.h>
#include <stdio.h>

typedef struct Tokenizer Tokenizer;

/* Reads vocab.json and merges.txt from the folder. A failure ends the program. */
Tokenizer *tokenizer_load(const char *folder);
void tokenizer_free(Tokenizer *tokenizer);

/* An array of int64_t. The text must be UTF-8. */
GArray *tokenizer_encode(const Tokenizer *tokenizer, const char *text);

/* Writes the token's bytes, which may be only a part of a character. */
void tokenizer_print(const Tokenizer *tokenizer, int64_t token, FILE *stream);

#endif
