/* Offsets are those of PKWARE's APPNOTE.TXT, sections 4.3 and 4.5.3. Every record is cut out with
 * slice() before a field of it is read. */
#include "package/zip_directory.h"

enum { LOCAL_SIGNATURE = 0x04034b50, LOCAL_NAME_SIZE = 26, LOCAL_EXTRA_SIZE = 28, LOCAL_SIZE = 30 };

enum {
    RECORD_SIGNATURE = 0x02014b50,
    RECORD_METHOD = 10,
    RECORD_CRC = 16,
    RECORD_STORED_SIZE = 20,
    RECORD_FULL_SIZE = 24,
    RECORD_NAME_SIZE = 28,
    RECORD_EXTRA_SIZE = 30,
    RECORD_COMMENT_SIZE = 32,
    RECORD_OFFSET = 42,
    RECORD_SIZE = 46,
};

enum {
    END_SIGNATURE = 0x06054b50,
    END_RECORDS_SIZE = 12,
    END_RECORDS_OFFSET = 16,
    END_COMMENT_SIZE = 20,
    END_SIZE = 22,
};

enum { LOCATOR_SIGNATURE = 0x07064b50, LOCATOR_OFFSET = 8, LOCATOR_SIZE = 20 };

enum {
    END64_SIGNATURE = 0x06064b50,
    END64_RECORDS_SIZE = 40,
    END64_RECORDS_OFFSET = 48,
    END64_SIZE = 56,
};

enum { EXTRA_ZIP64 = 1, EXTRA_HEADER_SIZE = 4, METHOD_STORED = 0 };

static bool slice(Span whole, uint64_t offset, uint64_t size, Span *part)
{
    if (offset > whole.size || size > whole.size - offset)
        return false;
    *part = (Span){ whole.data + offset, size };
    return true;
}

/* Moves the first `size` bytes of `rest` to `part`. */
static bool take(Span *rest, uint64_t size, Span *part)
{
    return slice(*rest, 0, size, part) && slice(*rest, size, rest->size - size, rest);
}

static uint64_t field(Span record, size_t offset, size_t width)
{
    uint64_t value = 0;
    for (size_t i = 0; i < width; i++)
        value |= (uint64_t)record.data[offset + i] << (8 * i);
    return value;
}

static bool record_at(Span whole, uint64_t offset, size_t size, uint32_t signature, Span *record)
{
    return slice(whole, offset, size, record) && field(*record, 0, 4) == signature;
}

/* The end record is followed only by the archive's comment. */
static bool find_end(Span archive, Span *end)
{
    for (size_t comment = 0; comment <= UINT16_MAX && comment + END_SIZE <= archive.size;
         comment++) {
        if (record_at(archive, archive.size - END_SIZE - comment, END_SIZE, END_SIGNATURE, end) &&
            field(*end, END_COMMENT_SIZE, 2) == comment)
            return true;
    }
    return false;
}

static bool find_records(Span archive, Span end, Span *records)
{
    size_t end_offset = (size_t)(end.data - archive.data);
    Span locator, end64;
    if (end_offset < LOCATOR_SIZE ||
        !record_at(archive, end_offset - LOCATOR_SIZE, LOCATOR_SIZE, LOCATOR_SIGNATURE, &locator))
        return slice(archive, field(end, END_RECORDS_OFFSET, 4), field(end, END_RECORDS_SIZE, 4),
                     records);
    return record_at(archive, field(locator, LOCATOR_OFFSET, 8), END64_SIZE, END64_SIGNATURE,
                     &end64) &&
           slice(archive, field(end64, END64_RECORDS_OFFSET, 8),
                 field(end64, END64_RECORDS_SIZE, 8), records);
}

bool zip_directory_open(Span archive, ZipDirectory *directory, Failure *failure)
{
    Span end, first;
    if (!find_end(archive, &end)) {
        if (record_at(archive, 0, LOCAL_SIZE, LOCAL_SIGNATURE, &first))
            return failed_as_damaged(failure, "its end is missing");
        return failed(failure, OM2_BAD_PACKAGE,
                      "not an OM2 package\n"
                      "  hint: make one with atc --model=FILE --output=NAME; a model that was "
                      "compiled for an NPU must be compiled again");
    }
    directory->archive = archive;
    if (!find_records(archive, end, &directory->records))
        return failed_as_damaged(failure, "its ZIP directory is out of bounds");
    return true;
}

/* Empty if there is none. */
static Span find_zip64_field(Span extra)
{
    Span header, body;
    while (take(&extra, EXTRA_HEADER_SIZE, &header) && take(&extra, field(header, 2, 2), &body)) {
        if (field(header, 0, 2) == EXTRA_ZIP64)
            return body;
    }
    return (Span){ extra.data, 0 };
}

/* A number too large for the record is all ones there, and is the next one in the ZIP64 field. */
static bool wide_field(Span record, size_t offset, Span *zip64, uint64_t *value)
{
    *value = field(record, offset, 4);
    if (*value != UINT32_MAX)
        return true;
    Span wide;
    if (!take(zip64, 8, &wide))
        return false;
    *value = field(wide, 0, 8);
    return true;
}

static bool locate_contents(Span archive, Span record, Span extra, Span *contents)
{
    Span zip64 = find_zip64_field(extra);
    Span local;
    uint64_t full_size, stored_size, offset;
    if (!wide_field(record, RECORD_FULL_SIZE, &zip64, &full_size) ||
        !wide_field(record, RECORD_STORED_SIZE, &zip64, &stored_size) ||
        !wide_field(record, RECORD_OFFSET, &zip64, &offset) || full_size != stored_size ||
        !record_at(archive, offset, LOCAL_SIZE, LOCAL_SIGNATURE, &local))
        return false;
    offset += LOCAL_SIZE + field(local, LOCAL_NAME_SIZE, 2) + field(local, LOCAL_EXTRA_SIZE, 2);
    return slice(archive, offset, stored_size, contents);
}

bool zip_directory_find(const ZipDirectory *directory, const char *name, ZipEntry *entry,
                        Failure *failure)
{
    Span rest = directory->records;
    Span record, found_name, extra, comment;
    while (take(&rest, RECORD_SIZE, &record) && field(record, 0, 4) == RECORD_SIGNATURE &&
           take(&rest, field(record, RECORD_NAME_SIZE, 2), &found_name) &&
           take(&rest, field(record, RECORD_EXTRA_SIZE, 2), &extra) &&
           take(&rest, field(record, RECORD_COMMENT_SIZE, 2), &comment)) {
        if (found_name.size != strlen(name) || memcmp(found_name.data, name, found_name.size) != 0)
            continue;
        if (field(record, RECORD_METHOD, 2) != METHOD_STORED)
            return failed_as_damaged(failure, "%s is compressed, which atc never does", name);
        if (!locate_contents(directory->archive, record, extra, &entry->contents))
            return failed_as_damaged(failure, "%s is not where the ZIP directory says", name);
        entry->crc = (uint32_t)field(record, RECORD_CRC, 4);
        return true;
    }
    return failed_as_damaged(failure, "it has no %s", name);
}

bool zip_entry_matches_crc(const ZipEntry *entry)
{
    const uint32_t polynomial = 0xedb88320;
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < entry->contents.size; i++) {
        crc ^= entry->contents.data[i];
        for (int bit = 0; bit < 8; bit++)
            crc = (crc >> 1) ^ (crc & 1 ? polynomial : 0);
    }
    return ~crc == entry->crc;
}
