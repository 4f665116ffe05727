/* Keeps foreign text as text. Whatever bytes come in, valid UTF-8 goes out. */
#ifndef HARNESS_BASE_ESCAPE_H
#define HARNESS_BASE_ESCAPE_H

#include "harness/base/text.h"

/* For terminals, JSON and TAP. Bad UTF-8 and controls but tab and newline become \xNN. */
void text_add_printable(struct text *text, const char *string);

/* The same, as a string that the caller frees. */
char *printable(const char *string);

/* For the content and the attributes of XML and HTML. */
void text_add_markup(struct text *text, const char *string);

/* One word of a shell command, quoted only if it has to be. */
void text_add_shell_word(struct text *text, const char *string);

/* " --NAME VALUE" in such a command, or nothing if the value is NULL. */
void text_add_option(struct text *text, const char *name, const char *value);

/* A C string literal, with its quotes. */
void text_add_c_literal(struct text *text, const char *string);

/* For the inside of a C block comment. */
void text_add_c_comment(struct text *text, const char *string);

#endif
