/* cc is the slow step, so each distinct kernel is printed once, and the kernels are dealt out to
 * files that compile in parallel. How many depends on the model alone, not on the machine. */
#include "emit/source.h"

#include "emit/describe.h"
#include "emit/printer.h"

#include <inttypes.h>

enum { BYTES_PER_FILE = 12000, MAX_FILES = 16 };

static const char includes[] = "#include \"kernels/product.h\"\n"
                               "#include \"kernels/routines.h\"\n"
                               "#include \"kernels/scalar.h\"\n"
                               "#include \"kernels/tasks.h\"\n"
                               "#include \"kernels/winograd.h\"\n";

static void add_file(Sources *sources, const char *name, const char *text)
{
    PackageSource file = { g_string_chunk_insert(sources->names, name),
                           g_bytes_new(text, strlen(text)) };
    g_array_append_val(sources->files, file);
}

/* Names each task's kernel, and returns the text of the distinct ones. */
static GPtrArray *print_kernels(Sources *sources, const Program *program)
{
    GPtrArray *texts = g_ptr_array_new_with_free_func((GDestroyNotify)text_free);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < program->tasks->len; i++) {
        const Kernel *kernel = program_task(program, i);
        g_autoptr(Text) anonymous = text_new();
        print_kernel(anonymous, program, kernel, "", false);
        char *name = g_hash_table_lookup(names, anonymous->string->str);
        if (!name) {
            Text *text = text_new();
            /* The number keeps it apart from other kernels, and from every name that C has. */
            name = g_string_chunk_insert(sources->names,
                                         piece(text, "k%u_%s", texts->len,
                                               identifier_from(text, kernel_origin(kernel)->name)));
            print_kernel(text, program, kernel, name, true);
            g_ptr_array_add(texts, text);
            g_hash_table_insert(names, g_strdup(anonymous->string->str), name);
        }
        g_ptr_array_add(sources->task_kernels, name);
    }
    return texts;
}

static guint print_operands(Text *text, const Program *program)
{
    static const char *const spaces[] = { "SPACE_INPUT", "SPACE_OUTPUT", "SPACE_WEIGHTS",
                                          "SPACE_ARENA" };
    guint most = 1;
    text_line(text, "\nstatic const Operand operands[] = {");
    for (guint i = 0; i < program->tasks->len; i++) {
        const GPtrArray *operands = program_task(program, i)->operands;
        g_string_append(text->string, "   ");
        for (guint j = 0; j < operands->len; j++) {
            const Buffer *buffer = operands->pdata[j];
            g_string_append_printf(text->string, " { %s, %" PRId64 " },", spaces[buffer->space],
                                   buffer->position);
        }
        g_string_append_c(text->string, '\n');
        most = MAX(most, operands->len);
    }
    text_line(text, "    { 0 }\n};");
    return most;
}

static void print_tasks(Text *text, const Program *program, const Sources *sources)
{
    g_autoptr(GHashTable) declared = g_hash_table_new(NULL, NULL);
    text_line(text, "%s", "");
    for (guint i = 0; i < program->tasks->len; i++) {
        if (g_hash_table_add(declared, sources->task_kernels->pdata[i]))
            text_line(text, "Om2Work %s;", (const char *)sources->task_kernels->pdata[i]);
    }

    text_line(text, "\nstatic const Task tasks[] = {");
    for (guint i = 0, first_operand = 0; i < program->tasks->len; i++) {
        const Kernel *kernel = program_task(program, i);
        Dim steps = kernel->recurrence ? recurrence_steps(kernel->recurrence) : dim_of(1);
        text_line(text, "    { %s, %s, %s, %u, %u, %u, %s },",
                  (const char *)sources->task_kernels->pdata[i],
                  c_dim(text, dim_mul(kernel->bands, kernel->blocks)),
                  kernel->is_parallel ? "true" : "false", first_operand, kernel->operands->len,
                  task_group_end(program, i) - i, c_dim(text, steps));
        first_operand += kernel->operands->len;
    }
    text_line(text, "    { 0 }\n};");
}

static void print_entry(Text *text, const Program *program, const Sources *sources)
{
    guint most_operands = print_operands(text, program);
    print_tasks(text, program, sources);
    text_line(text, "\n__attribute__((visibility(\"default\")))");
    text_open(text,
              "Om2Outcome " OM2_ENTRY_NAME "(const Om2Services *services, const Om2Frame *frame)");
    text_line(text, "void *addresses[%u];", most_operands);
    text_line(text, "return run_tasks(services, frame, tasks, %u, operands, addresses);",
              program->tasks->len);
    text_close(text);
}

static void add_code(Sources *sources, const Program *program)
{
    g_autoptr(GPtrArray) kernels = print_kernels(sources, program);
    sources->kernel_count = kernels->len;
    size_t bytes = 0;
    for (guint i = 0; i < kernels->len; i++)
        bytes += ((const Text *)kernels->pdata[i])->string->len;

    /* An even number, so that two cores finish together. */
    guint file_count =
        MIN(kernels->len,
            MIN(bytes / BYTES_PER_FILE / 2 * 2 + (bytes > BYTES_PER_FILE ? 2 : 0), MAX_FILES));
    file_count = MAX(file_count, 1);
    for (guint file = 0; file < file_count; file++) {
        g_autoptr(Text) text = text_new();
        g_string_append_printf(text->string, "/* Generated by atc for %s. */\n%s",
                               program->machine->target, includes);
        text_line(text, "\n_Static_assert(LANES == %d, \"compile with %s\");",
                  program->machine->lanes, program->machine->cc_flag);
        for (guint i = file; i < kernels->len; i += file_count)
            g_string_append(text->string, ((const Text *)kernels->pdata[i])->string->str);
        if (file == 0)
            print_entry(text, program, sources);
        add_file(sources, file ? piece(text, "kernels%u.c", file) : "model.c", text->string->str);
    }
}

static void add_makefile(Sources *sources)
{
    g_autofree char *text = g_strdup_printf("# Rebuilds the model's library.\n"
                                            "CFLAGS = %s\n\n" LIBRARY_NAME
                                            ": $(patsubst %%.c,%%.o,$(sort $(wildcard *.c)))\n"
                                            "\t$(CC) $^ %s\n",
                                            sources->compile_flags, sources->link_flags);
    add_file(sources, "Makefile", text);
}

Sources *generate_sources(const Program *program)
{
    Sources *sources = g_new(Sources, 1);
    /* Compilers contract tiles and tails differently, so every FMA is written out instead. */
    *sources = (Sources){
        .files = g_array_new(FALSE, FALSE, sizeof(PackageSource)),
        .compile_flags =
            g_strdup_printf("-std=c11 -O2 -ftree-vectorize -ffp-contract=off -fno-math-errno "
                            "-fPIC -fvisibility=hidden -I. %s",
                            program->machine->cc_flag),
        .link_flags = "-shared -o " LIBRARY_NAME " -lm",
        .task_kernels = g_ptr_array_new(),
        .names = g_string_chunk_new(1024),
    };
    add_code(sources, program);
    add_makefile(sources);
    for (const EmbeddedFile *file = embedded_files; file->name; file++)
        add_file(sources, file->name, file->text);
    return sources;
}

void sources_free(Sources *sources)
{
    for (guint i = 0; i < sources->files->len; i++)
        g_bytes_unref(g_array_index(sources->files, PackageSource, i).bytes);
    g_array_unref(sources->files);
    g_free(sources->compile_flags);
    g_ptr_array_unref(sources->task_kernels);
    g_string_chunk_free(sources->names);
    g_free(sources);
}
