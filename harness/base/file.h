/* Whole files, and the lines of files that people write. Errors are the caller's to free. */
#ifndef HARNESS_BASE_FILE_H
#define HARNESS_BASE_FILE_H

#include "harness/base/text.h"

/* Refuses a file of more than `limit` bytes without reading on. */
bool file_read(const char *path, size_t limit, struct text *content, char **error);

/* Reads a text file as UTF-8: drops a BOM, converts UTF-16, and refuses NUL bytes. */
bool file_read_text(const char *path, size_t limit, struct text *content, char **error);

/* Adds the strings of a file that ends each with a NUL, as /proc/PID/environ does. */
bool file_read_strings(const char *path, size_t limit, struct strings *strings, char **error);

/* Writes to a temporary name, then renames. Devices and pipes are written in place. */
bool file_replace(const char *path, const char *bytes, size_t length, char **error);

/* Whether to write that content there would lose what is there now. */
bool file_holds_other_than(const char *path, const char *content);

/* Tells before a long run whether file_replace is going to work. */
bool file_can_replace(const char *path, char **error);

/* Reads the start of a file of /proc without the heap. A missing file gives an empty string. */
void file_read_start(const char *path, char *into, size_t size);

/* The last `limit` bytes of an open file, up to a NUL among them. The caller frees them. */
char *file_tail(int descriptor, size_t limit);

/* False after an error, or if the end comes first. */
bool read_all(int descriptor, void *into, size_t length);
bool write_all(int descriptor, const void *bytes, size_t length);

/* Start it at the content, which gets cut up. */
struct lines {
    char *rest;
    size_t number; /* Of the line last returned, from 1. */
};

/* The next line without its end (LF, CRLF or CR) and outer blanks; NULL after the last. */
char *lines_next(struct lines *lines);

#endif
