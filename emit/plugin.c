/* Builds a plugin from one C file. A copy is compiled, so that the library's bytes do not depend on
 * where the file is. */
#include "emit/cc.h"

static void clear_file(void *file)
{
    g_bytes_unref(((PackageSource *)file)->bytes);
}

GBytes *compile_plugin(const char *path, GBytes *text, const char *cc_flag,
                       const Toolchain *toolchain, GCancellable *cancellable, GError **error)
{
    g_autofree char *name = g_path_get_basename(path);
    g_strcanon(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_.", '_');
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(PackageSource));
    g_array_set_clear_func(files, clear_file);
    g_array_append_vals(files, &(PackageSource){ name, g_bytes_ref(text) }, 1);
    for (const EmbeddedFile *file = embedded_custom_files; file->name; file++) {
        PackageSource header = { file->name, g_bytes_new_static(file->text, strlen(file->text)) };
        g_array_append_val(files, header);
    }

    /* Without contraction, the host's build folds to the bits that the target's would compute. */
    g_autofree char *flags = g_strdup_printf(
        "-O2 -ftree-vectorize -ffp-contract=off -fPIC -fvisibility=hidden -I. "
        "-Werror=implicit-function-declaration -Werror=incompatible-pointer-types %s",
        cc_flag);
    g_autofree char *whole_path = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(whole_path);
    Sources sources = { .files = files,
                        .compile_flags = flags,
                        .link_flags = "-shared -pthread -o " LIBRARY_NAME " -lm",
                        .user_file = path,
                        .user_folder = folder };
    return compile_sources(&sources, toolchain, cancellable, error);
}
