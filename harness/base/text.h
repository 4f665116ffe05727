/* Strings that grow, and lists of strings. A zeroed struct is empty. */
#ifndef HARNESS_BASE_TEXT_H
#define HARNESS_BASE_TEXT_H

#include "harness/base/status.h"
#include "harness/shared/prefix.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

struct text {
    char *bytes; /* Terminated, or NULL while nothing was added. */
    size_t length;
    size_t capacity;
};

void text_add_bytes(struct text *text, const char *bytes, size_t length);
void text_add(struct text *text, const char *string);
PRINTF_LIKE(2, 3) void text_printf(struct text *text, const char *format, ...);
PRINTF_LIKE(2, 0) void text_vprintf(struct text *text, const char *format, va_list arguments);

/* In a function whose last parameters are `format` and `...`: adds what they make. */
#define TEXT_ADD_ARGUMENTS(text, format)       \
    do {                                       \
        va_list arguments;                     \
        va_start(arguments, format);           \
        text_vprintf(text, format, arguments); \
        va_end(arguments);                     \
    } while (0)

/* Never NULL. */
const char *text_string(const struct text *text);

/* Hands the string, never NULL, to the caller, and leaves the text empty. */
char *text_take(struct text *text);
void text_free(struct text *text);

/* Formats into an array, and so keeps off the heap, as a job has to. */
#define SET_TEXT(array, ...) snprintf(array, sizeof(array), __VA_ARGS__)

/* The same with the arguments of the variadic function that it stands in. */
#define SET_TEXT_FROM_ARGUMENTS(array, format)              \
    do {                                                    \
        va_list arguments;                                  \
        va_start(arguments, format);                        \
        vsnprintf(array, sizeof(array), format, arguments); \
        va_end(arguments);                                  \
    } while (0)

/* The caller frees the result. */
PRINTF_LIKE(1, 2) char *format_string(const char *format, ...);

/*
 * Stores a message for the caller to free, and returns false: `return refuse(error, ...)`.
 * A caller that has no use for the message passes NULL.
 */
PRINTF_LIKE(2, 3) bool refuse(char **error, const char *format, ...);

bool ends_with(const char *string, const char *suffix);

static inline const char *or_empty(const char *string)
{
    return string ? string : "";
}

/* Owns its items. Once it has one, a NULL follows the last, so it serves as argv or envp. */
struct strings {
    char **items;
    size_t count;
};

void strings_add(struct strings *strings, const char *string);
PRINTF_LIKE(2, 3) void strings_printf(struct strings *strings, const char *format, ...);
struct strings strings_copy(const struct strings *strings);
bool strings_contain(const struct strings *strings, const char *string);
void strings_free(struct strings *strings);

/* These add only what is not there yet. The first returns whether it did. */
bool strings_add_new(struct strings *strings, const char *string);
void strings_merge(struct strings *strings, const struct strings *more);

/* NULL if there are none. The caller frees it. */
char *strings_join(const struct strings *strings, const char *separator);

/* As AUTO_FREE, for a struct text and a struct strings. */
#define AUTO_TEXT __attribute__((cleanup(text_free)))
#define AUTO_STRINGS __attribute__((cleanup(strings_free)))

#endif
