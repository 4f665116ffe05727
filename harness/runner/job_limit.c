#include "harness/runner/job_limit.h"

#include "harness/base/in_guest.h"

enum { DEFAULT_TIMEOUT = 10, VALGRIND_SLOWDOWN = 10, GUEST_SLOWDOWN = 10 };

double job_limit_seconds(const struct runner_options *options, const struct job *job)
{
    const double slowdown = (options->valgrind && !job->first_load ? VALGRIND_SLOWDOWN : 1) *
                            (guest_is_inside() ? GUEST_SLOWDOWN : 1);

    if (job->timeout > 0)
        return job->timeout * slowdown;
    return options->timeout > 0 ? options->timeout : DEFAULT_TIMEOUT * slowdown;
}
