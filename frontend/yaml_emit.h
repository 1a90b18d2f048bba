/* YAML text, one item at a time, through libyaml. A flow collection stays on one line. */
#ifndef FRONTEND_YAML_EMIT_H
#define FRONTEND_YAML_EMIT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct YamlOut YamlOut;
typedef enum OutStyle { OUT_BLOCK, OUT_FLOW } OutStyle;

YamlOut *out_new(void);
/* Frees `out` and returns its text. */
char *out_finish(YamlOut *out);

/* A map's items are its keys and values in turn. */
void out_begin_map(YamlOut *out, OutStyle style);
void out_end_map(YamlOut *out);
void out_begin_list(YamlOut *out, OutStyle style);
void out_end_list(YamlOut *out);

/* Quoted where need be. NULL gives a null. */
void out_text(YamlOut *out, const char *text);
void out_tagged(YamlOut *out, const char *tag, const char *text);
void out_int(YamlOut *out, int64_t value);

#endif
