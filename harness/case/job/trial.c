/* What a case may ask about its trial. */
#include "harness/case/job/trial.h"

#include "harness/shared/random.h"

struct trial trial;

enum routine case_routine(void)
{
    return trial.journal->assignment.routine;
}

bool case_under_valgrind(void)
{
    return trial.job->under_valgrind;
}

bool case_is_varied(void)
{
    return trial.variation->needs != 0;
}

bool case_may_exhaust_hbw(void)
{
    return trial.journal->assignment.options.exhaust_hbw;
}

enum spec_level case_level(void)
{
    return trial.api->level;
}

uint64_t case_seed(void)
{
    return random_mix(trial.journal->assignment.options.seed) + trial.journal->trial;
}
