/* Opens a shared library from memory, so that nothing is unpacked to disk. */
#ifndef REGISTRY_LIBRARY_H
#define REGISTRY_LIBRARY_H

#include "package/zip_directory.h"

typedef struct Library {
    void *handle;   /* dlopen's, or NULL if it is not open */
    int descriptor; /* kept open so that a debugger can read the symbols */
} Library;

/* Runs the library's constructors. `image` is copied. */
bool library_open(Span image, Library *library, Failure *failure);
/* NULL, with a failure, if the library does not export it. */
void *library_symbol(const Library *library, const char *name, Failure *failure);
void library_close(Library *library);
/* The same, but if the dynamic linker keeps it, it stays open and the result is false. */
bool library_close_unless_resident(Library *library);

#endif
