/* A place for a package that is only loaded, and then of no more use. */
#ifndef ATC_TEMPORARY_PACKAGE_H
#define ATC_TEMPORARY_PACKAGE_H

#include <glib.h>

/* A path in a new folder. Freeing it removes the folder, and the file if there is one. */
typedef char TemporaryPackage;

TemporaryPackage *temporary_package_new(GError **error);
void temporary_package_free(TemporaryPackage *path);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TemporaryPackage, temporary_package_free)

#endif
