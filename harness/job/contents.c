#include "harness/job/contents.h"

#include "harness/shared/random.h"

#include <stdbool.h>
#include <string.h>
#include <sys/param.h>

enum {
    PERIOD = 4093, /* A prime, so that a shift by any power of two shows. */
    SAMPLE_LENGTH = 64,
};

static unsigned char pattern[2 * PERIOD];
static const unsigned char zeros[2 * PERIOD];

struct span {
    size_t offset;
    size_t length; /* At most PERIOD. */
};

/* Before any job is forked, so that none has to. */
__attribute__((constructor)) static void make_pattern(void)
{
    for (size_t i = 0; i < PERIOD; i++)
        pattern[i] = pattern[PERIOD + i] = (unsigned char)(1 + random_mix(i) % 255);
}

/* Start with a zeroed span. */
static bool next_span(struct span *span, const struct filling *filling)
{
    const size_t head = MIN(filling->edge, filling->size);
    const size_t tail = filling->size - head;
    size_t offset = span->offset + span->length;
    size_t end = offset < head ? head : filling->size;

    if (offset >= head && offset < tail) {
        const size_t gap = filling->size / (filling->samples + 1);

        offset = gap + SAMPLE_LENGTH < tail - offset ? offset + gap : tail;
        end = offset < tail ? offset + SAMPLE_LENGTH : end;
    }
    *span = (struct span){ offset, MIN(end - offset, PERIOD) };
    return span->length > 0;
}

static size_t phase(unsigned tag, size_t offset)
{
    return (tag * (size_t)61 + offset) % PERIOD;
}

void contents_fill(void *block, struct filling filling)
{
    for (struct span span = { 0 }; next_span(&span, &filling);)
        memcpy((char *)block + span.offset, pattern + phase(filling.tag, span.offset), span.length);
}

static size_t first_difference(const unsigned char *block, const struct filling *filling,
                               const unsigned char *due, size_t limit)
{
    for (struct span span = { 0 }; next_span(&span, filling) && span.offset < limit;) {
        const size_t length = MIN(span.length, limit - span.offset);
        const unsigned char *expected = due + phase(filling->tag, span.offset);

        if (memcmp(block + span.offset, expected, length) == 0)
            continue;

        size_t at = 0;
        while (at + 1 < length && block[span.offset + at] == expected[at])
            at++;
        return span.offset + at;
    }
    return CONTENTS_INTACT;
}

size_t contents_first_change(const void *block, struct filling filling, size_t limit)
{
    return first_difference(block, &filling, pattern, limit);
}

size_t contents_first_nonzero(const void *block, struct filling filling)
{
    return first_difference(block, &filling, zeros, filling.size);
}
