/* The folder has the same kernels as a package would, and as much of the runtime as they need.
 * Every file of C starts by including names.h, which keeps the global names of two models apart. */
#include "emit/folder.h"

#include "emit/folder_interface.h"
#include "emit/records.h"

#include <inttypes.h>

/* With the program's own code and data, they must lie within reach of a 32-bit offset. */
#define MAX_WEIGHT_BYTES (INT64_C(1900) << 20)

typedef struct Folder {
    const char *prefix;
    Program *program;
    GArray *files;
    GRegex *public_names;
} Folder;

char *folder_prefix(const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *name = g_path_get_basename(whole), *valid = g_utf8_make_valid(name, -1);
    bool may_start = g_ascii_isalpha(*name) && g_ascii_strcasecmp(name, "om2") != 0;
    GString *prefix = g_string_new(may_start ? "" : "model_");
    for (const char *next = valid; *next; next = g_utf8_next_char(next)) {
        if (*next & 0x80)
            g_string_append_printf(prefix, "u%04x", g_utf8_get_char(next));
        else
            g_string_append_c(prefix, g_ascii_isalnum(*next) ? *next : '_');
    }
    return g_string_free(prefix, FALSE);
}

/* What follows the prefix in a public name, or NULL for a private one. */
static const char *public_suffix(const char *runtime_name)
{
    return g_str_has_prefix(runtime_name, "om2_") ? runtime_name + strlen("om2") : NULL;
}

static GRegex *match_public_names(const char *prefix, const char *const *runtime_names)
{
    g_autoptr(GString) pattern = g_string_new(NULL);
    g_string_printf(pattern, "\\b%s(_run|_threads", prefix);
    for (; *runtime_names; runtime_names++) {
        if (public_suffix(*runtime_names))
            g_string_append_printf(pattern, "|%s", public_suffix(*runtime_names));
    }
    g_string_append(pattern, ")\\b");
    return g_regex_new(pattern->str, G_REGEX_RAW, 0, NULL);
}

/* A folder called "target" makes target_runs_here public, so the runtime's own gives way. */
static char *avoid_public_names(const Folder *folder, const char *code)
{
    return g_regex_replace(folder->public_names, code, -1, 0, "\\0_", 0, NULL);
}

const char *embedded_text(const char *name)
{
    const EmbeddedFile *lists[] = { embedded_files, embedded_runtime };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        for (const EmbeddedFile *file = lists[i]; file->name; file++) {
            if (g_str_equal(file->name, name))
                return file->text;
        }
    }
    g_error("%s is not embedded", name);
}

static void clear_file(gpointer pointer)
{
    PackageSource *file = pointer;
    g_free((char *)file->name);
    g_bytes_unref(file->bytes);
}

/* Takes both strings. */
static void add_file(Folder *folder, char *name, char *text)
{
    PackageSource file = { name, g_bytes_new_take(text, strlen(text)) };
    g_array_append_val(folder->files, file);
}

static bool has_file(const Folder *folder, const char *name)
{
    bool found = false;
    for (guint i = 0; i < folder->files->len; i++)
        found |= g_str_equal(g_array_index(folder->files, PackageSource, i).name, name);
    return found;
}

/* Also the headers that it includes. */
static void add_source(Folder *folder, const char *name, const char *text)
{
    g_autofree char *path = g_strconcat("src/", name, NULL);
    if (has_file(folder, path))
        return;
    add_file(folder, g_steal_pointer(&path),
             g_strconcat(g_str_has_suffix(name, ".c") ? SOURCE_MARK : "", text, NULL));
    g_autoptr(GRegex) include =
        g_regex_new("^#include \"(\\w[^\"]*)\"", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(include, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *header = g_match_info_fetch(match, 1);
        g_autofree char *code = avoid_public_names(folder, embedded_text(header));
        add_source(folder, header, code);
    }
}

static void append_object(GString *objects, const char *source)
{
    g_string_append_printf(objects, " \\\n\tobj/%.*so", (int)strlen(source) - 1, source);
}

static void add_runtime(Folder *folder, const char *const *names, GString *objects)
{
    for (; *names; names++) {
        g_autofree char *code = avoid_public_names(folder, embedded_text(*names));
        add_source(folder, *names, code);
        append_object(objects, *names);
    }
}

static void add_kernels(Folder *folder, const Sources *sources, GString *objects)
{
    for (guint i = 0; i < sources->files->len; i++) {
        const PackageSource *file = &g_array_index(sources->files, PackageSource, i);
        if (!g_str_has_suffix(file->name, ".c"))
            continue;
        g_autofree char *text =
            g_strndup(g_bytes_get_data(file->bytes, NULL), g_bytes_get_size(file->bytes));
        g_autofree char *code = avoid_public_names(folder, text);
        add_source(folder, file->name, code);
        append_object(objects, file->name);
    }
}

/* Without a `suffix` the name is private. */
static void rename_global(GString *text, const Folder *folder, const char *name, const char *suffix)
{
    g_autofree char *macro = avoid_public_names(folder, name);
    g_string_append_printf(text, "#define %s %s%s%s\n", macro, folder->prefix,
                           suffix ? "" : "_private_", suffix ? suffix : name);
}

static void add_names(Folder *folder, const Sources *sources, const char *const *runtime_names)
{
    GString *text = g_string_new(
        "/* Generated by atc. The model's global names, kept apart from any others. */\n"
        "#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__\n"
        "#error \"fast math would change the model's results: use the flags of its Makefile\"\n"
        "#endif\n\n"
        "#define ATC_VERSION \"" ATC_VERSION "\"\n\n");
    g_string_append_printf(text, "#define Om2Threads %s_threads\n", folder->prefix);
    for (const char *const *name = runtime_names; *name; name++)
        rename_global(text, folder, *name, public_suffix(*name));
    rename_global(text, folder, "built_in", NULL);
    rename_global(text, folder, "built_in_weights", NULL);
    rename_global(text, folder, OM2_ENTRY_NAME, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < sources->task_kernels->len; i++) {
        if (g_hash_table_add(seen, sources->task_kernels->pdata[i]))
            rename_global(text, folder, sources->task_kernels->pdata[i], NULL);
    }
    add_file(folder, g_strdup("src/names.h"), g_string_free(text, FALSE));
}

static void add_weights(Folder *folder)
{
    add_file(
        folder, g_strdup("src/weights.s"),
        g_strdup_printf("/* Generated by atc. Kernels may load a vector beyond the weights. */\n"
                        "\t.section .rodata\n"
                        "\t.balign %2$d\n"
                        "\t.globl %1$s_private_built_in_weights\n"
                        "\t.hidden %1$s_private_built_in_weights\n"
                        "%1$s_private_built_in_weights:\n"
                        "\t.incbin \"weights.bin\"\n"
                        "\t.zero %2$d\n"
                        "\t.section .note.GNU-stack, \"\", %%progbits\n",
                        folder->prefix, OM2_ALIGNMENT));
}

static void add_makefile(Folder *folder, const Sources *sources, const GString *kernels,
                         const GString *runtime, const GString *optional)
{
    /* The folder's own header might hide one of the system's. */
    g_autoptr(GString) flags = g_string_new(sources->compile_flags);
    g_string_replace(flags, " -I.", "", 0);
    GString *text = g_string_new(NULL);
    g_string_append_printf(
        text,
        FOLDER_MARK " for %s. Builds lib%s.a, which a program links with -lm.\n"
                    "# CC, AR, CPPFLAGS and CFLAGS are yours to set.\n\n"
                    "# The results depend on these, so they come after CFLAGS.\n"
                    "KERNEL_FLAGS = %s -Wno-unused -Wno-unused-parameter\n"
                    "RUNTIME_FLAGS = -std=c11 -O2 -D_GNU_SOURCE -fPIC -fvisibility=hidden\n\n"
                    "KERNELS =%s\nRUNTIME =%s\n",
        folder->program->machine->target, folder->prefix, flags->str, kernels->str, runtime->str);
    if (optional->len > 0)
        g_string_append_printf(text,
                               "# THREADS=0 leaves out all that needs Linux: the threads and the "
                               "check of the CPU.\n"
                               "ifneq ($(THREADS),0)\nRUNTIME +=%s\nendif\n",
                               optional->str);
    g_string_append_printf(
        text,
        "\nlib%1$s.a: $(KERNELS) $(RUNTIME) obj/weights.o\n"
        "\trm -f $@ && $(AR) qcs $@ $^\n\n"
        "$(KERNELS): FLAGS = $(KERNEL_FLAGS)\n"
        "$(RUNTIME): FLAGS = $(RUNTIME_FLAGS)\n"
        "obj/%%.o: src/%%.c Makefile $(wildcard %1$s.h src/*.h src/*/*.h src/*/*/*.h)\n"
        "\t@mkdir -p $(@D)\n"
        "\t$(CC) -Isrc $(CPPFLAGS) $(CFLAGS) $(FLAGS) -c $< -o $@\n\n"
        "obj/weights.o: src/weights.s weights.bin\n"
        "\t@mkdir -p $(@D)\n"
        "\t$(CC) $(CFLAGS) -c $< -o $@\n\n"
        ".PHONY: clean\nclean:\n\trm -rf obj lib%1$s.a\n",
        folder->prefix);
    add_file(folder, g_strdup("Makefile"), g_string_free(text, FALSE));
}

static bool check_program(const Program *program, GError **error)
{
    if (program->custom_tasks->len > 0)
        return compile_error(error, COMPILE_ERROR_UNSUPPORTED,
                             "--emit=c cannot hold custom operators that run with the model, "
                             "since their plugins need the loader\n"
                             "  hint: leave out --emit, and load the package with libom2");
    return program->weight_bytes <= MAX_WEIGHT_BYTES ||
           compile_error(error, COMPILE_ERROR_UNSUPPORTED,
                         "--emit=c: %" PRId64 " bytes of weights are more than a program can link "
                         "(%" PRId64 ")\n"
                         "  hint: shrink them with --weight_type, or write a package",
                         program->weight_bytes, MAX_WEIGHT_BYTES);
}

GArray *folder_files(const char *prefix, Program *program, const Sources *sources,
                     const char *const *attributes, GError **error)
{
    if (!check_program(program, error))
        return NULL;
    PackageContents contents = program_records(program, sources);
    contents.attributes = attributes;
    g_auto(Interface) interface = model_interface(prefix, &contents);
    const char *const *names = interface.is_plain ? plain_names : context_names;
    g_autoptr(GRegex) public_names = match_public_names(prefix, names);
    Folder folder = { prefix, program, g_array_new(FALSE, FALSE, sizeof(PackageSource)),
                      public_names };
    g_array_set_clear_func(folder.files, clear_file);

    g_autoptr(GString) kernels = g_string_new(NULL), runtime = g_string_new(NULL),
                       optional = g_string_new(NULL);
    add_kernels(&folder, sources, kernels);
    add_source(&folder, "interface.c", interface.source);
    append_object(runtime, "interface.c");
    add_runtime(&folder, interface.is_plain ? plain_runtime : context_runtime, runtime);
    if (interface.is_plain)
        add_runtime(&folder, optional_runtime, optional);
    add_names(&folder, sources, names);
    add_weights(&folder);
    add_file(&folder, g_strconcat(prefix, ".h", NULL), g_strdup(interface.header));
    add_makefile(&folder, sources, kernels, runtime, optional);
    return folder.files;
}
