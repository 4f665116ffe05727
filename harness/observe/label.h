/* A file and line from a ledger macro. There is one label for each, and it outlives its library. */
#ifndef HARNESS_OBSERVE_LABEL_H
#define HARNESS_OBSERVE_LABEL_H

#include <stddef.h>

struct label {
    struct label *next;
    size_t number; /* From 0, below label_count(). */
    int line;
    char file[];
};

/* NULL if memory has run out. */
const struct label *label_for(const char *file, int line);

size_t label_count(void);

#endif
