#include "harness/job/growth.h"

#include "harness/job/backend.h"

#include <sys/resource.h>

enum { SERIES_MIN = 8, LARGE_BLOCK_SERIES = 256 };

/*
 * A cache may be bounded by its number of blocks and not by their size, so many bytes count only
 * after many rounds; or sooner, if they are real pages that the machine could run out of.
 * A quarantine may hold the addresses of thousands of mappings, so there only real pages count.
 */
static bool exceeds(struct cache cache, struct holdings start, struct holdings now, size_t series)
{
    struct rusage usage;

    if (now.blocks >= start.blocks + cache.blocks)
        return true;
    return now.bytes >= start.bytes + cache.bytes &&
           ((series >= LARGE_BLOCK_SERIES && !cache.is_quarantine) ||
            (getrusage(RUSAGE_SELF, &usage) == 0 &&
             (size_t)usage.ru_maxrss * KIB > 2 * cache.bytes));
}

struct growth growth_measure(const struct job_context *job, const struct growth_rounds *rounds)
{
    const struct holdings start = backend_holdings(job->shim);
    struct holdings before = start;
    struct growth growth = { .kind = GROWTH_UNDECIDED };

    for (size_t series = rounds->first_series; series > 0; series *= 2) {
        for (size_t index = 0; index < series; index++)
            if (time_limit_left(job->first_half) <= 0 || !rounds->play(index, rounds->context))
                return growth;

        const struct holdings now = backend_holdings(job->shim);
        growth.rounds += series;
        if (now.bytes <= before.bytes)
            return (struct growth){ GROWTH_STEADY, growth.rounds, 0 };

        const size_t added = now.bytes - before.bytes;
        growth.bytes_per_round = (added + series - 1) / series;
        if (series >= SERIES_MIN && added >= (before.bytes - start.bytes) / 4 * 3 &&
            exceeds(rounds->cache, start, before, series))
            return (struct growth){ GROWTH_LEAKING, growth.rounds, growth.bytes_per_round };
        before = now;
    }
    return growth;
}
