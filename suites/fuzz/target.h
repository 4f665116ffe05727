/* PARSER_TARGET { ... } defines what libFuzzer calls. It sees `text`, which it may cut up. */
#ifndef SUITES_FUZZ_TARGET_H
#define SUITES_FUZZ_TARGET_H

#include "harness/base/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define PARSER_TARGET                                            \
    static void parse(char *text);                               \
    int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) \
    {                                                            \
        char *text = xstrndup((const char *)data, size);         \
                                                                 \
        parse(text);                                             \
        free(text);                                              \
        return 0;                                                \
    }                                                            \
    static void parse(char *text)

/* Unlike assert, it stays whatever NDEBUG says. */
#define REQUIRE(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "not true: %s\n", #condition), abort()))

#endif
