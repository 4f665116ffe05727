#include "harness/base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MESSAGE_MAX = 8192 };

/* Allocates nothing, since running out of memory is one of the things that it reports. */
PRINTF_LIKE(1, 0) static void print_message(const char *format, va_list arguments)
{
    char message[MESSAGE_MAX];

    vsnprintf(message, sizeof message, format, arguments);
    for (char *at = message; *at != '\0'; at++)
        if (((unsigned char)*at < ' ' && *at != '\n') || *at == '\x7f')
            *at = '?';
    fprintf(stderr, "ompact: %s\n", message);
}

void complain(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print_message(format, arguments);
    va_end(arguments);
}

void give_up(enum exit_status status, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print_message(format, arguments);
    va_end(arguments);
    exit((int)status);
}
