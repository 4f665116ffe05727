#include "harness/base/text.h"

#include "harness/base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void reserve(struct text *text, size_t more)
{
    if (text->bytes != NULL && text->length + more < text->capacity)
        return;
    text->capacity = 2 * (text->length + more) + 1;
    text->bytes = xreallocarray(text->bytes, text->capacity, 1);
}

void text_add_bytes(struct text *text, const char *bytes, size_t length)
{
    reserve(text, length);
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

void text_add(struct text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

void text_vprintf(struct text *text, const char *format, va_list arguments)
{
    va_list again;

    va_copy(again, arguments);
    const int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (length < 0)
        give_up(EXIT_HARNESS_BROKE, "cannot format '%s'", format);
    reserve(text, (size_t)length);
    vsnprintf(text->bytes + text->length, (size_t)length + 1, format, arguments);
    text->length += (size_t)length;
}

void text_printf(struct text *text, const char *format, ...)
{
    TEXT_ADD_ARGUMENTS(text, format);
}

const char *text_string(const struct text *text)
{
    return text->bytes ? text->bytes : "";
}

char *text_take(struct text *text)
{
    char *string = text->bytes ? text->bytes : xstrdup("");

    *text = (struct text){ 0 };
    return string;
}

void text_free(struct text *text)
{
    free(text->bytes);
    *text = (struct text){ 0 };
}

char *format_string(const char *format, ...)
{
    struct text text = { 0 };

    TEXT_ADD_ARGUMENTS(&text, format);
    return text_take(&text);
}

bool refuse(char **error, const char *format, ...)
{
    struct text message = { 0 };

    if (error != NULL) {
        TEXT_ADD_ARGUMENTS(&message, format);
        *error = text_take(&message);
    }
    return false;
}

bool ends_with(const char *string, const char *suffix)
{
    const size_t length = strlen(string);
    const size_t suffix_length = strlen(suffix);

    return length >= suffix_length && strcmp(string + length - suffix_length, suffix) == 0;
}

static void adopt(struct strings *strings, char *string)
{
    strings->items = xreallocarray(strings->items, strings->count + 2, sizeof *strings->items);
    strings->items[strings->count++] = string;
    strings->items[strings->count] = NULL;
}

void strings_add(struct strings *strings, const char *string)
{
    adopt(strings, xstrdup(string));
}

void strings_printf(struct strings *strings, const char *format, ...)
{
    struct text text = { 0 };

    TEXT_ADD_ARGUMENTS(&text, format);
    adopt(strings, text_take(&text));
}

struct strings strings_copy(const struct strings *strings)
{
    struct strings copy = { 0 };

    for (size_t i = 0; i < strings->count; i++)
        strings_add(&copy, strings->items[i]);
    return copy;
}

bool strings_contain(const struct strings *strings, const char *string)
{
    for (size_t i = 0; i < strings->count; i++)
        if (strcmp(strings->items[i], string) == 0)
            return true;
    return false;
}

bool strings_add_new(struct strings *strings, const char *string)
{
    if (strings_contain(strings, string))
        return false;
    strings_add(strings, string);
    return true;
}

void strings_merge(struct strings *strings, const struct strings *more)
{
    for (size_t i = 0; i < more->count; i++)
        strings_add_new(strings, more->items[i]);
}

char *strings_join(const struct strings *strings, const char *separator)
{
    struct text joined = { 0 };

    for (size_t i = 0; i < strings->count; i++)
        text_printf(&joined, "%s%s", i > 0 ? separator : "", strings->items[i]);
    return joined.bytes;
}

void strings_free(struct strings *strings)
{
    for (size_t i = 0; i < strings->count; i++)
        free(strings->items[i]);
    free(strings->items);
    *strings = (struct strings){ 0 };
}
