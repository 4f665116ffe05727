/*
 * Plays generated scenarios in its own process, with no runner and no shim, since a sanitizer
 * wants malloc to itself. No fault fires, and scenarios with abort_fb are left out.
 *
 *   play-alone SUBJECT HOST COUNT
 */
#include "harness/base/number.h"
#include "harness/job/load.h"
#include "harness/scenario/generator/generate.h"
#include "harness/scenario/job/player.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static struct player_report report;

static void do_nothing(void)
{
}

static bool arm(const struct fault *fault)
{
    return fault != NULL;
}

static uint64_t failures(const char *pattern)
{
    (void)pattern;
    return 0;
}

static struct holdings holdings(enum backend backend)
{
    (void)backend;
    return (struct holdings){ 0 };
}

static bool find_block(const void *address, struct held_block *block)
{
    (void)address, (void)block;
    return false;
}

static size_t misuses(struct misuse *first)
{
    (void)first;
    return 0;
}

static void limit_hbw(size_t bytes)
{
    (void)bytes;
}

void job_start_memcheck(void)
{
}

void job_finish(void)
{
    const struct violation *first = report.violations.items;

    printf("scenario %" PRIu64 ": %s %s %s\n", report.number, rule_of(first->rule)->id,
           first->observed, report.unjudged);
    fflush(stdout);
    _exit(EXIT_UNEXPECTED);
}

static bool may_abort(const struct scenario *scenario)
{
    for (const struct scenario_step *at = scenario->steps; at < scenario->steps + scenario->count;
         at++)
        if (at->action == ACTION_CREATE &&
            traits_value(&at->recipe.traits, KEY_FALLBACK, 0) == VALUE_ABORT_FB)
            return true;
    return false;
}

#define AS_USUAL_VALUE(ours, name, value) [ours] = (value),

int main(int argc, char **argv)
{
    static const struct shim_control no_shim = {
        .enter = do_nothing,
        .leave = do_nothing,
        .arm = arm,
        .disarm_all = do_nothing,
        .failures = failures,
        .holdings = holdings,
        .find_block = find_block,
        .misuses = misuses,
        .limit_hbw = limit_hbw,
    };
    static struct omp_api api = { .profile.value = { OMP_CONSTANTS(AS_USUAL_VALUE) },
                                  .level = SPEC_6_0 };
    struct generation generation = { .seed = 1, .setting = SETTING_HBW, .level = SPEC_6_0 };
    uint64_t count = 0;

    if (argc != 4 || !parse_count(argv[3], &count))
        give_up(EXIT_BAD_INPUT, "usage: play-alone SUBJECT HOST COUNT");
    memset(api.has, true, sizeof api.has);
    memset(generation.has, true, sizeof generation.has);

    const char *complaint = api_load(&api, argv[1], argv[2]);
    if (complaint != NULL)
        give_up(EXIT_BAD_INPUT, "%s", complaint);

    const struct job_context job = { .api = &api, .shim = &no_shim };
    struct player *player = player_open(&job, &report);
    for (uint64_t number = 0; number < count; number++) {
        struct scenario scenario = scenario_generate(&generation, number);

        if (!may_abort(&scenario))
            player_play(player, &scenario, number);
        if (report.violations.count > 0)
            job_finish();
        scenario_free(&scenario);
    }
    printf("%" PRIu64 " calls\n", report.calls);
    return EXIT_AS_EXPECTED;
}
