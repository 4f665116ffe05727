#ifndef HARNESS_SHARED_MACROS_H
#define HARNESS_SHARED_MACROS_H

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif
