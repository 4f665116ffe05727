/* Numbers as people write and read them. Nothing here allocates. */
#ifndef HARNESS_BASE_NUMBER_H
#define HARNESS_BASE_NUMBER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

/* Decimal digits and nothing else. */
bool parse_count(const char *string, uint64_t *count);

/* 4096, 64M, 64MiB, 64 mb, 1.5G. K, M, G and T are powers of 1024. */
bool parse_size(const char *string, size_t *size);

/* The number that follows a label, as in a file of /proc; or 0. */
uint64_t number_after(const char *text, const char *label);

struct size_text {
    char text[32];
};

/* "100 bytes", "64 MiB", "1.5 GiB": rounded, for people. Use it as size_text(n).text. */
struct size_text size_text(size_t size);

#endif
