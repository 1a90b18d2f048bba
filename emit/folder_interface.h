/* What a program sees of a model that is built into it: the header, and the C that defines
 * `built_in` of runtime/built_in/built_in.h. */
#ifndef EMIT_FOLDER_INTERFACE_H
#define EMIT_FOLDER_INTERFACE_H

#include "emit/text.h"
#include "package/json.h"
#include "package/writer.h"

typedef struct Interface {
    /* A static model of plain tensors is one function of their addresses. Any other has the
     * functions of om2.h. */
    bool is_plain;
    char *header, *source;
} Interface;

Interface model_interface(const char *prefix, const PackageContents *contents);
void interface_clear(Interface *interface);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Interface, interface_clear)

/* folder_tables.c: all of `built_in`. `meta` is what the loader reads from `meta_json`. */
void print_model_tables(Text *text, const PackageContents *contents, const ModelMeta *meta,
                        const Json *meta_json);
/* The enumerator of package/target.h. */
const char *c_target(Text *text, Target target);

#endif
