#include "registry/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct Path {
    char text[256];
} Path;

static bool write_all(int descriptor, Span bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t count = write(descriptor, bytes.data + done, bytes.size - done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

/* dlopen returns any resident library that was opened by the same path, and descriptor numbers are
 * reused while a library may outlive dlclose. So the path spells out the file's inode number, which
 * no other resident library has, in components that lead nowhere: "./" for a one, "/" for a zero.
 * It names the process by number because to a debugger "self" is the debugger. */
static bool unique_path(int descriptor, Path *path)
{
    struct stat status;
    char process[32] = "";
    if (fstat(descriptor, &status) != 0 || readlink("/proc/self", process, sizeof process - 1) < 0)
        return false;

    char spelling[2 * 64 + 1] = "";
    char *next = spelling;
    for (uint64_t bits = status.st_ino; bits; bits >>= 1)
        next = stpcpy(next, bits & 1 ? "./" : "/");
    snprintf(path->text, sizeof path->text, "/proc/%s/fd/%s%d", process, spelling, descriptor);
    return true;
}

static void *open_through(int descriptor, Span image, Failure *failure)
{
    if (!write_all(descriptor, image)) {
        failure_from_errno(failure, OM2_NO_RESOURCES, "cannot copy the library");
        return NULL;
    }
    Path path;
    if (!unique_path(descriptor, &path)) {
        failure_from_errno(failure, OM2_UNSUPPORTED, "loading code needs /proc to be mounted");
        return NULL;
    }
    errno = 0;
    void *handle = dlopen(path.text, RTLD_NOW | RTLD_LOCAL);
    if (handle)
        return handle;
    /* The loader's own text may blame the file for a failed allocation. dlerror() sets errno. */
    const char *cause = is_exhaustion(errno) ? NULL : dlerror();
    if (!cause || is_exhaustion(errno))
        failure_from_errno(failure, OM2_NO_RESOURCES, "cannot load the library");
    else
        failure_set(failure, OM2_UNSUPPORTED, "cannot load the library: %s", cause);
    return NULL;
}

bool library_open(Span image, Library *library, Failure *failure)
{
    library->handle = NULL;
    library->descriptor = memfd_create("om2", MFD_CLOEXEC);
    if (library->descriptor < 0) {
        failure_from_errno(failure, OM2_NO_RESOURCES, "cannot make a file for the library");
        return false;
    }
    library->handle = open_through(library->descriptor, image, failure);
    if (!library->handle)
        close(library->descriptor);
    return library->handle != NULL;
}

void *library_symbol(const Library *library, const char *name, Failure *failure)
{
    void *symbol = dlsym(library->handle, name);
    if (!symbol)
        failure_set(failure, OM2_BAD_PACKAGE, "the library does not export %s", name);
    return symbol;
}

void library_close(Library *library)
{
    if (!library->handle)
        return;
    dlclose(library->handle);
    close(library->descriptor);
    library->handle = NULL;
}

bool library_close_unless_resident(Library *library)
{
    Path path;
    dlclose(library->handle);
    library->handle = unique_path(library->descriptor, &path)
                          ? dlopen(path.text, RTLD_NOW | RTLD_LOCAL | RTLD_NOLOAD)
                          : NULL;
    if (!library->handle)
        close(library->descriptor);
    return !library->handle;
}
