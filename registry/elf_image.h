/* What can be learnt of a shared library from its bytes, without running it. */
#ifndef REGISTRY_ELF_IMAGE_H
#define REGISTRY_ELF_IMAGE_H

#include "package/target.h"
#include "package/zip_directory.h"

/* Whether it is a whole 64-bit little-endian shared library. The rest are only for one that is. */
bool elf_is_library(Span image);

/* "x86_64", "aarch64" or "another architecture", as the folders of plugins are named. */
const char *elf_architecture(Span image);

bool elf_exports(Span image, const char *name);

/* GCC makes the statics of C++'s inline functions and templates unique in the process, whatever
 * dlopen is told. Two plugins would share them, and neither could be unloaded. This makes them
 * weak symbols, as Clang does. */
void elf_keep_statics_private(unsigned char *image, size_t size);

#endif
