/* Where documents go, and in which format. A write that fails is complained of here. */
#ifndef HARNESS_OUTPUT_DELIVERY_H
#define HARNESS_OUTPUT_DELIVERY_H

#include "harness/output/layout.h"

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_TAP, FORMAT_JUNIT, FORMAT_HTML };

/* --format, --output, --verbose and --brief. Zeroed, it means text on standard output. */
struct destinations {
    const char *format;
    struct strings files;
    bool verbose;
    bool brief; /* For what is printed, and not for files. */
};

struct document {
    const void *content;
    void (*write)(struct text *out, const void *content, enum format format, struct style style);
};

const char *output_format_name(enum format format);

/* The format that a file of this name gets. */
enum format output_format_of(const struct destinations *to, const char *path);

/* The format that is printed: text, unless --format asks for something that no file gets. */
enum format output_format_printed(const struct destinations *to);

bool output_is_standard(const char *path);

/* Before the work: these exit if a format is unknown or a file unwritable. */
void output_prepare(const struct destinations *to);
void output_require_writable(const char *path);

/* The same for a folder, if any, which it makes with its parents. The option is for messages. */
void output_require_folder(const char *folder, const char *option);

/* Under any of its names. Either may be NULL. */
bool output_would_replace(const char *path, const char *input);

/* Before the work: exits if an output is that file. `role` is for the message: "the scenario". */
void output_protect(const struct destinations *to, const char *input, const char *role);

/* The path may name standard output. A reader that has gone away is no error. */
bool output_save(const char *path, const char *content);

/* To standard output, for a command that does nothing else. Returns its exit status. */
enum exit_status output_print(const struct text *content);

/*
 * Writes the files, and prints to `descriptor` unless that is -1 or a file names standard output.
 * If a write fails, it rescues the document and returns false.
 */
bool output_deliver(const struct destinations *to, struct document document, int descriptor);

/* Keeps the JSON in a temporary file: a run may have taken hours, and it gives any format. */
void output_rescue(struct document document);

#endif
