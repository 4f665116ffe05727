#include "allocator/message.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MESSAGE_MAX = 400 };

__attribute__((format(printf, 1, 0))) static void say(const char *format, va_list arguments)
{
    char text[MESSAGE_MAX];

    /* One call, so that the lines of two threads do not mix. */
    vsnprintf(text, sizeof text, format, arguments);
    fprintf(stderr, "ompact-ref: %s\n", text);
}

void message_warn(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
}

void message_abort(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    abort();
}
