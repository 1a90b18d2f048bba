/* Where libzip writes a package: a temporary file that replaces the real one only when complete.
 *
 * libzip's own writes 4 kB at a time. This one writes whole huge pages, which lets the kernel cache
 * the file in them: the package then loads several times faster, and its weights need few TLB
 * entries.
 */
#ifndef PACKAGE_ARCHIVE_FILE_H
#define PACKAGE_ARCHIVE_FILE_H

#include <zip.h>

/* An empty archive that zip_close() stores at `path`. Nothing is on disk before that call, or
 * after its failure. */
zip_t *archive_file_new(const char *path);

#endif
