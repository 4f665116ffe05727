/* What a stored run would have met on HBW nodes of another size. */
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/program/profile/history.h"

/* The record closes a high to a thousandth of its level. This allows for twice that. */
enum { NEAR = 500 };

/* One HBW node, as its history is played. */
struct player {
    const struct memory_report *memory;
    struct history history;
    size_t played;
    uint64_t in_use;
    uint64_t *held; /* By holder. */
};

struct replay {
    const struct node_report *node;
    struct player *players;
    uint64_t size;
};

/* Of those at which something was written; or NULL. */
static struct moment_report *highest_moment(const struct history *history)
{
    struct moment_report *highest = NULL;

    for (size_t i = 0; i < history->count; i++) {
        struct moment_report *moment = &history->moments[i];

        if (moment->written != NO_COUNT && (highest == NULL || moment->in_use > highest->in_use))
            highest = moment;
    }
    return highest;
}

/* The highest moment stands for the peak, which may lie just above it. */
static void raise_to_peak(struct history *history, uint64_t peak)
{
    struct moment_report *highest = highest_moment(history);

    if (highest == NULL || peak <= highest->in_use || peak - highest->in_use > peak / NEAR)
        return;
    for (size_t i = 0; i < highest->change_count; i++) {
        if (highest->changes[i].holder == highest->written)
            highest->changes[i].held += peak - highest->in_use;
    }
    highest->in_use = peak;
}

static struct replay replay_start(const struct node_report *node, uint64_t size)
{
    struct replay replay = { node, xcalloc(node->memory_count + 1, sizeof(struct player)), size };

    for (size_t i = 0; i < node->memory_count; i++) {
        struct player *player = &replay.players[i];

        player->memory = &node->memories[i];
        player->held = xcalloc(player->memory->holder_count + 1, sizeof(*player->held));
        history_read(&player->history, player->memory, NULL);
        raise_to_peak(&player->history, player->memory->peak);
    }
    return replay;
}

static void replay_free(struct replay *replay)
{
    for (size_t i = 0; i < replay->node->memory_count; i++) {
        history_free(&replay->players[i].history);
        free(replay->players[i].held);
    }
    free(replay->players);
}

static const struct moment_report *coming(const struct player *player)
{
    return &player->history.moments[player->played];
}

/* The node whose moment comes next. NULL at the end, or once the run has met its own limit. */
static struct player *next_player(const struct replay *replay)
{
    const struct exhaustion_report *own = replay->node->exhaustion;
    struct player *next = NULL;

    for (size_t i = 0; i < replay->node->memory_count; i++) {
        struct player *player = &replay->players[i];

        if (player->played < player->history.count &&
            (next == NULL || coming(player)->nanoseconds < coming(next)->nanoseconds))
            next = player;
    }
    if (next != NULL && own != NULL && (double)coming(next)->nanoseconds / 1e9 > own->seconds)
        return NULL;
    return next;
}

static const struct moment_report *play(struct player *player)
{
    const struct moment_report *moment = coming(player);

    for (size_t i = 0; i < moment->change_count; i++)
        player->held[moment->changes[i].holder] = moment->changes[i].held;
    player->in_use = moment->in_use;
    player->played++;
    return moment;
}

static uint64_t excess_over(uint64_t in_use, uint64_t size, uint64_t nodes)
{
    uint64_t room = 0;

    return __builtin_mul_overflow(size, nodes, &room) || in_use <= room ? 0 : in_use - room;
}

static void add_holder(struct what_if_report *what_if, const struct holder_report *holder,
                       uint64_t bytes)
{
    if (bytes == 0)
        return;
    *APPEND(what_if->holders, what_if->holder_count) = (struct holder_report){
        .location = { .where = xstrdup(holder->location.where),
                      .caller = xstrdup(holder->location.caller),
                      .stack = strings_copy(&holder->location.stack) },
        .who = xstrdup(holder->who),
        .request = xstrdup(holder->request),
        .bytes = bytes,
    };
}

static void add_holders(struct what_if_report *what_if, const struct player *player)
{
    for (size_t i = 0; i < player->memory->holder_count; i++)
        add_holder(what_if, &player->memory->holders[i], player->held[i]);
}

static void run_out(struct what_if_report *what_if, const struct exhaustion_report *how)
{
    what_if->answer = ANSWER_RUNS_OUT;
    what_if->exhaustion = xcalloc(1, sizeof(*how));
    *what_if->exhaustion = *how;
    what_if->exhaustion->outcome = xstrdup(how->outcome);
    what_if->exhaustion->who = xstrdup(how->who);
    what_if->exhaustion->request = xstrdup(how->request);
    what_if->exhaustion->where = xstrdup(how->where);
    what_if->exhaustion->stack = strings_copy(&how->stack);
    if (what_if->holder_count > 0)
        qsort(what_if->holders, what_if->holder_count, sizeof(*what_if->holders), holders_by_bytes);
}

/*
 * A write fails when the nodes that it may fill are full. The nodes together can be full before
 * that, because what one had no room for went to the others.
 */
static bool fails_at(struct what_if_report *what_if, const struct replay *replay,
                     struct player *player, const struct moment_report *moment)
{
    const size_t count = replay->node->memory_count;
    uint64_t total = 0;

    for (size_t i = 0; i < count; i++)
        total += replay->players[i].in_use;

    const uint64_t own_excess = excess_over(moment->in_use, replay->size, moment->spread);
    const uint64_t total_excess = excess_over(total, replay->size, count);
    const bool all_are_full = total_excess > own_excess;
    const uint64_t excess = all_are_full ? total_excess : own_excess;
    if (excess == 0)
        return false;

    uint64_t *held = &player->held[moment->written];
    *held -= excess < *held ? excess : *held;
    for (size_t i = 0; i < count; i++) {
        if (all_are_full || &replay->players[i] == player)
            add_holders(what_if, &replay->players[i]);
    }

    const struct holder_report *written = &player->memory->holders[moment->written];
    AUTO_FREE char *outcome = xstrdup(outcome_name(moment->outcome));
    run_out(what_if, &(struct exhaustion_report){
                         .outcome = outcome,
                         .seconds = (double)moment->nanoseconds / 1e9,
                         .node = player->memory->number,
                         .in_use = (all_are_full ? total : moment->in_use) - excess,
                         .who = written->who,
                         .request = written->request,
                         .where = written->location.where,
                         .stack = written->location.stack,
                         .lacks_line = written->location.lacks_line,
                     });
    return true;
}

/* On nodes that are no larger, the run gets no further than it did. */
static bool fails_as_it_did(struct what_if_report *what_if, const struct node_report *node)
{
    if (node->exhaustion == NULL || node->memory_count == 0)
        return false;
    for (size_t i = 0; i < node->memory_count; i++) {
        if (what_if->capacity > node->memories[i].capacity)
            return false;
    }
    if (node->peak / node->memory_count > what_if->capacity + what_if->capacity / NEAR)
        return false; /* Then it would have failed earlier, and the history lacks that moment. */
    for (size_t i = 0; i < node->holder_count; i++)
        add_holder(what_if, &node->holders[i], node->holders[i].bytes);
    run_out(what_if, node->exhaustion);
    return true;
}

/* Whether a history with no failure in it accounts for all that the node was asked for. */
static bool explains_its_need(const struct player *player, uint64_t size)
{
    const struct moment_report *highest = highest_moment(&player->history);
    const uint64_t need = player->memory->enough;

    return need <= size || (highest != NULL && highest->in_use >= need);
}

static char *doubt_about_ending(const struct run_report *report)
{
    AUTO_STRINGS struct strings of_ranks = { 0 };

    for (size_t i = 0; i < report->ending_count; i++) {
        AUTO_FREE char *how = describe_ending(&report->endings[i]);

        if (report->endings[i].status != 0)
            return format_string("It fits as far as the run went, but the program %s, and may "
                                 "have been cut short.",
                                 how);
    }
    warn_of_ranks(&of_ranks, report);
    return of_ranks.count > 0 ? xstrdup("It fits as far as these reports go, but they are not one "
                                        "whole job. Give the reports of all its ranks.")
                              : NULL;
}

/* Why a history with no failure in it does not show that the run fits; NULL if it does. */
static char *doubt_about(const struct replay *replay, const struct run_report *report)
{
    static const char AGAIN[] = "Record it again with no limit and no --vm.";
    const struct node_report *node = replay->node;
    size_t moments = 0;
    bool is_whole = true;
    bool is_explained = excess_over(node->enough, replay->size, node->memory_count) == 0;

    for (size_t i = 0; i < node->memory_count; i++) {
        moments += replay->players[i].history.count;
        is_whole &= node->memories[i].history_is_whole;
        is_explained &= explains_its_need(&replay->players[i], replay->size);
    }
    if (node->capacity == 0)
        return format_string("The run was on a machine without HBW. %s", AGAIN);
    if (node->enough == 0 && node->peak == 0 && node->exhaustion == NULL)
        return xstrdup("No use of HBW was seen in the run.");
    if (moments == 0)
        return format_string("The report has no history of its HBW nodes. %s", AGAIN);
    if (!is_whole)
        return xstrdup("The record of the run was full, so the end of its history is missing.");
    if (node->exhaustion != NULL && (!node->enough_is_exact || !is_explained))
        return format_string("The run hit its own limit first, after %.3f s. %s",
                             node->exhaustion->seconds, AGAIN);
    if (!node->enough_is_exact)
        return format_string("It fits as far as the run went, but the run was cut short. %s",
                             AGAIN);
    if (!is_explained)
        return format_string("The run wanted %s, but its history does not show when.",
                             size_text(node->enough).text);
    return doubt_about_ending(report);
}

static struct what_if_report answer(const struct run_report *report, const struct node_report *node,
                                    uint64_t size)
{
    __attribute__((cleanup(replay_free))) struct replay replay = replay_start(node, size);
    struct what_if_report what_if = { .capacity = size };

    for (struct player *player; (player = next_player(&replay)) != NULL;) {
        const struct moment_report *moment = play(player);

        if (moment->written != NO_COUNT && fails_at(&what_if, &replay, player, moment))
            return what_if;
    }
    if (!fails_as_it_did(&what_if, node)) {
        what_if.reason = doubt_about(&replay, report);
        what_if.answer = what_if.reason != NULL ? ANSWER_UNKNOWN : ANSWER_FITS;
    }
    return what_if;
}

void run_report_answer(struct run_report *report, uint64_t size)
{
    for (size_t i = 0; i < report->node_count; i++) {
        struct node_report *node = &report->nodes[i];

        node_report_drop_answer(node);
        node->what_if = xcalloc(1, sizeof(*node->what_if));
        *node->what_if = answer(report, node, size);
    }
}
