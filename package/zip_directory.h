/* Finds the stored entries of a ZIP or ZIP64 archive in memory, trusting none of its numbers. */
#ifndef PACKAGE_ZIP_DIRECTORY_H
#define PACKAGE_ZIP_DIRECTORY_H

#include "package/failure.h"

typedef struct Span {
    const unsigned char *data;
    size_t size;
} Span;

typedef struct ZipDirectory {
    Span archive;
    Span records;
} ZipDirectory;

typedef struct ZipEntry {
    Span contents; /* inside the archive */
    uint32_t crc;
} ZipEntry;

bool zip_directory_open(Span archive, ZipDirectory *directory, Failure *failure);
/* Fails if the entry is missing, compressed or out of bounds. The contents are not checked. */
bool zip_directory_find(const ZipDirectory *directory, const char *name, ZipEntry *entry,
                        Failure *failure);
/* Slow: meant for the one small entry that no faster checksum covers. */
bool zip_entry_matches_crc(const ZipEntry *entry);

#endif
