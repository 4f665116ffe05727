#include "harness/base/escape.h"

#include "harness/base/memory.h"

#include <stdint.h>
#include <string.h>

static bool is_printable(uint32_t code)
{
    const bool control = code < ' ' || (code >= 0x7f && code < 0xa0);
    const bool surrogate = code >= 0xd800 && code <= 0xdfff;
    const bool banned_in_xml = code == 0xfffe || code == 0xffff;

    return code == '\t' || code == '\n' ||
           (!control && !surrogate && !banned_in_xml && code <= 0x10ffff);
}

/* The length of the character at `at`, or 0 if it is malformed or not printable. */
static size_t printable_length(const char *at)
{
    static const uint32_t smallest_of_length[] = { 0, 0, 0x80, 0x800, 0x10000 };
    const unsigned char lead = (unsigned char)at[0];

    if (lead < 0x80)
        return is_printable(lead) ? 1 : 0;
    if (lead < 0xc0 || lead >= 0xf8)
        return 0;

    const size_t length = 2U + (lead >= 0xe0) + (lead >= 0xf0);
    uint32_t code = lead & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if (((unsigned char)at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | ((unsigned char)at[i] & 0x3fU);
    }
    return code >= smallest_of_length[length] && is_printable(code) ? length : 0;
}

void text_add_printable(struct text *text, const char *string)
{
    while (*string != '\0') {
        const size_t length = printable_length(string);

        if (length == 0)
            text_printf(text, "\\x%02x", (unsigned char)*string);
        else
            text_add_bytes(text, string, length);
        string += length ? length : 1;
    }
}

char *printable(const char *string)
{
    struct text text = { 0 };

    text_add_printable(&text, string);
    return text_take(&text);
}

void text_add_markup(struct text *text, const char *string)
{
    static const char special[] = "&<>\"'";
    static const char *const entities[] = { "&amp;", "&lt;", "&gt;", "&quot;", "&#39;" };
    AUTO_FREE char *clean = printable(string);

    for (const char *at = clean; *at != '\0'; at++) {
        const char *found = strchr(special, *at);

        if (found != NULL)
            text_add(text, entities[found - special]);
        else
            text_add_bytes(text, at, 1);
    }
}

static bool fits_on_a_line(const char *string)
{
    for (size_t length = 0; *string != '\0'; string += length) {
        length = printable_length(string);
        if (length == 0 || *string == '\n' || *string == '\t')
            return false;
    }
    return true;
}

static void add_octal_escaped(struct text *text, const char *string, const char *special)
{
    for (; *string != '\0'; string++) {
        const unsigned char byte = (unsigned char)*string;

        if (byte < ' ' || byte > '~')
            text_printf(text, "\\%03o", byte);
        else
            text_printf(text, "%s%c", strchr(special, byte) ? "\\" : "", byte);
    }
}

void text_add_shell_word(struct text *text, const char *string)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+=.,/:@%";

    if (*string != '\0' && string[strspn(string, plain)] == '\0') {
        text_add(text, string);
        return;
    }
    if (fits_on_a_line(string)) {
        text_add(text, "'");
        for (; *string != '\0'; string++)
            text_add_bytes(text, *string == '\'' ? "'\\''" : string, *string == '\'' ? 4 : 1);
    } else {
        text_add(text, "$'");
        add_octal_escaped(text, string, "'\\");
    }
    text_add(text, "'");
}

void text_add_option(struct text *text, const char *name, const char *value)
{
    if (value == NULL)
        return;
    text_printf(text, " --%s ", name);
    text_add_shell_word(text, value);
}

void text_add_c_literal(struct text *text, const char *string)
{
    text_add(text, "\"");
    add_octal_escaped(text, string, "\"\\?"); /* Question marks could form a trigraph. */
    text_add(text, "\"");
}

void text_add_c_comment(struct text *text, const char *string)
{
    static const char *const risky_pairs[] = { "*/", "/*", "*\\", "??" };
    AUTO_FREE char *clean = printable(string);

    for (const char *at = clean; *at != '\0'; at++) {
        text_add_bytes(text, at, 1);
        for (size_t i = 0; i < COUNT_OF(risky_pairs); i++)
            if (starts_with(at, risky_pairs[i]))
                text_add(text, " ");
    }
}
