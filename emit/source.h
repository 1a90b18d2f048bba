/* A Program as a folder of C that builds by itself. */
#ifndef EMIT_SOURCE_H
#define EMIT_SOURCE_H

#include "backend/program.h"
#include "package/writer.h"

#define LIBRARY_NAME "libmodel.so"

typedef struct Sources {
    GArray *files;           /* PackageSource: kernels, task table, headers and Makefile */
    char *compile_flags;     /* for each .c file, separated by spaces */
    const char *link_flags;  /* after the objects */
    GPtrArray *task_kernels; /* the function that each task calls */
    GPtrArray *task_symbols; /* for each task, the DimSet that its kernel calls `sizes` */
    guint kernel_count;
    GStringChunk *names;
    /* If this is a plugin's C: its path, for messages, and where its own headers are. */
    const char *user_file, *user_folder;
} Sources;

Sources *generate_sources(const Program *program);
void sources_free(Sources *sources);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sources, sources_free)

/* The headers that generated code includes, which the build embeds. Ends with a NULL name. */
typedef struct EmbeddedFile {
    const char *name, *text;
} EmbeddedFile;
extern const EmbeddedFile embedded_files[];
/* Those that only plugins and models with custom tasks do. */
extern const EmbeddedFile embedded_custom_files[];

#endif
