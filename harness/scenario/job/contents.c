#include "harness/scenario/job/contents.h"

#include "harness/shared/random.h"

#include <stdbool.h>
#include <string.h>

enum {
    PERIOD = 4093, /* A prime, so that a shift by any power of two shows. */
    WHOLE_MAX = 4 * PERIOD,
    EDGE = 2 * PERIOD,
    SAMPLES = 8,
    SAMPLE_LENGTH = 64,
};

static unsigned char pattern[2 * PERIOD];
static const unsigned char zeros[2 * PERIOD];

struct span {
    size_t offset;
    size_t length; /* At most PERIOD. */
};

void contents_prepare(void)
{
    for (size_t i = 0; i < PERIOD; i++)
        pattern[i] = pattern[PERIOD + i] = (unsigned char)(1 + random_mix(i) % 255);
}

/* Start with a zeroed span. */
static bool next_span(struct span *span, size_t size)
{
    size_t offset = span->offset + span->length;
    size_t length = PERIOD;

    if (size > WHOLE_MAX && offset >= EDGE && offset < size - EDGE) {
        offset += size / (SAMPLES + 1);
        if (offset + SAMPLE_LENGTH < size - EDGE)
            length = SAMPLE_LENGTH;
        else
            offset = size - EDGE;
    }
    *span = (struct span){ offset, length < size - offset ? length : size - offset };
    return span->length > 0;
}

static size_t phase(unsigned tag, size_t offset)
{
    return (tag * (size_t)61 + offset) % PERIOD;
}

void contents_fill(void *block, size_t size, unsigned tag)
{
    for (struct span span = { 0 }; next_span(&span, size);)
        memcpy((char *)block + span.offset, pattern + phase(tag, span.offset), span.length);
}

static size_t first_difference(const unsigned char *block, size_t size, const unsigned char *due,
                               unsigned tag, size_t limit)
{
    for (struct span span = { 0 }; next_span(&span, size) && span.offset < limit;) {
        const size_t length = span.length < limit - span.offset ? span.length : limit - span.offset;
        const unsigned char *expected = due + phase(tag, span.offset);

        if (memcmp(block + span.offset, expected, length) == 0)
            continue;

        size_t at = 0;
        while (at + 1 < length && block[span.offset + at] == expected[at])
            at++;
        return span.offset + at;
    }
    return CONTENTS_INTACT;
}

size_t contents_first_change(const void *block, size_t size, unsigned tag, size_t limit)
{
    return first_difference(block, size, pattern, tag, limit);
}

size_t contents_first_nonzero(const void *block, size_t size)
{
    return first_difference(block, size, zeros, 0, size);
}
