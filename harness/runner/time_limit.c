#include "harness/runner/time_limit.h"

#include "harness/base/file.h"
#include "harness/base/number.h"

#include <glob.h>
#include <math.h>
#include <stdlib.h>

enum { STRETCH_MAX = 20 };

struct scheduling {
    double longest_run;
    double total_wait;
};

static void add_thread(const char *statistics, struct scheduling *scheduling)
{
    struct text line = { 0 };
    char *error = NULL;

    if (file_read(statistics, KIB, &line, &error)) {
        char *rest = NULL;

        scheduling->longest_run = fmax(scheduling->longest_run, strtod(line.bytes, &rest) / 1e9);
        scheduling->total_wait += strtod(rest, NULL) / 1e9;
    }
    free(error);
    text_free(&line);
}

static struct scheduling scheduling_of(pid_t process)
{
    struct scheduling scheduling = { 0 };
    char *pattern = format_string("/proc/%d/task/*/schedstat", process);
    glob_t threads;

    if (glob(pattern, GLOB_NOSORT, NULL, &threads) == 0)
        for (size_t i = 0; i < threads.gl_pathc; i++)
            add_thread(threads.gl_pathv[i], &scheduling);
    globfree(&threads);
    free(pattern);
    return scheduling;
}

double time_limit_left(pid_t process, double limit, double elapsed)
{
    if (elapsed < limit)
        return limit - elapsed;

    const struct scheduling scheduling = scheduling_of(process);
    const double used = fmax(scheduling.longest_run, elapsed - scheduling.total_wait);
    return fmin(limit - used, STRETCH_MAX * limit - elapsed);
}
