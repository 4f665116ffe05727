#include "harness/program/watcher.h"

#include "harness/base/clock.h"
#include "harness/base/in_guest.h"
#include "harness/base/memory.h"
#include "harness/launch/gdb.h"
#include "harness/program/locate.h"
#include "harness/shared/record/history.h"
#include "harness/shared/record/holders.h"
#include "harness/shared/record/look.h"

#include <math.h>
#include <signal.h>

#define SHORT_PAUSE 0.0005
#define LONGEST_PAUSE 0.02
#define FASTEST_WRITING 16e9 /* In bytes of new pages a second. */

/* A look keeps the program from allocating, so it may take only this share of the time. */
#define SHARE_OF_TIME 0.2

#define LONGEST_PAUSE_OF_SEARCH 0.25

enum { LOCK_NANOSECONDS = 20000000, NAP_MICROSECONDS = 2000, NAPS_FOR_A_BIRTH = 100 };

struct watcher *watcher_create(struct record *record, struct record_run *run)
{
    struct watcher *watcher = xcalloc(1, sizeof(*watcher));

    watcher->record = record;
    watcher->run = run;
    watcher->began = clock_seconds();
    if (run->is_real)
        real_nodes_start(&watcher->real_nodes, record, run);
    return watcher;
}

static double processor_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static double rest_after(double start)
{
    return (processor_seconds() - start) * (1 / SHARE_OF_TIME - 1);
}

static bool is_ours(const struct watcher *watcher, const struct record_process *process)
{
    return record_at(watcher->record, process->run) == watcher->run;
}

/* Each fault may have been a new page. */
static uint64_t unseen_bytes(const struct record_process *process, uint64_t faults)
{
    return kernel_page_size() *
           ((faults > process->faults_seen ? faults - process->faults_seen : 0) +
            (process->is_followed_whole ? process->faults_unexplained : 0));
}

/* Whether the process may have used up its part of the room. */
static bool is_urgent(const struct holder *holder, uint64_t faults)
{
    return unseen_bytes(holder->process, faults) * holder->record->holder_count >
           account_least_room(holder->record);
}

static bool is_any_urgent(const struct watcher *watcher)
{
    struct record *record = watcher->record;
    struct process_stats stats;

    RECORD_EACH (struct record_process, process, record, record->holders, next_holder) {
        if (is_ours(watcher, process) && kernel_process_stats(process->pid, &stats) &&
            is_urgent(&(struct holder){ record, process }, stats.faults))
            return true;
    }
    return false;
}

static void look_at_holder(struct watcher *watcher, const struct holder *holder)
{
    struct process_stats stats;

    if (!kernel_process_stats(holder->process->pid, &stats))
        return;

    const enum effort effort = is_urgent(holder, stats.faults) ? URGENTLY : IF_WORTH_IT;
    watcher->was_urgent |= effort == URGENTLY;
    look_at(holder, stats.faults, effort);
}

/* Settling its account takes a while if it has mapped much. */
static void kill_victim_early(const struct watcher *watcher)
{
    const struct record *record = watcher->record;
    const struct record_process *victim = record_at(record, record->findings.victim);

    if (victim != NULL && record->findings.signal == SIGKILL && watcher->run->debugger == 0)
        kill(victim->pid, SIGKILL);
}

static void look_at_holders(struct watcher *watcher)
{
    struct record *record = watcher->record;

    watcher->was_urgent = false;
    if (watcher->run->is_real)
        real_nodes_read(&watcher->real_nodes);
    else
        holders_bury(record, NULL);
    if (!watcher->run->is_real && record->holder_count > 1)
        look_at_sleepers(record, watcher->run);
    RECORD_EACH (struct record_process, process, record, record->holders, next_holder) {
        if (is_ours(watcher, process) && record->findings.victim == 0)
            look_at_holder(watcher, &(struct holder){ record, process });
    }
    if (watcher->run->is_real && guest_is_inside())
        real_nodes_add_unseen(&watcher->real_nodes);
    kill_victim_early(watcher);
    signal_send(findings_settle(record));
    history_tick(record, record_now(record));
}

static void debug(struct watcher *watcher)
{
    const struct record *record = watcher->record;
    const struct record_process *process = record_at(record, record->exhaustion.process);
    const struct record_site *site = record_at(record, record->exhaustion.site);

    watcher->run->debugger = 0;
    if (site != NULL && site->stack.depth > 0) {
        AUTO_LOCATION struct location location = locate(record, &site->stack);

        complain("HBW ran out in the block from %s", location.where);
    }
    complain("gdb has the process that ran out. When you leave gdb, the process %s",
             process->signal != 0 ? "is killed" : "goes on");
    gdb_attach(process->pid,
               (const char *const[]){ "handle SIGSTOP nostop noprint nopass", "backtrace", NULL });
    if (!holder_has_gone(process)) {
        kill(process->pid, process->signal);
        kill(process->pid, SIGCONT);
    }
}

/* The pauses grow with the run, so that short-lived programs are met too. */
static double search_for_outsiders(struct watcher *watcher, pid_t program)
{
    const double now = clock_seconds();

    if (now >= watcher->next_search) {
        outsiders_search(&watcher->outsiders, watcher->record, program);
        watcher->next_search =
            now + fmin(LONGEST_PAUSE_OF_SEARCH, fmax(now - watcher->began, LONGEST_PAUSE) / 4);
    }
    return watcher->next_search - now;
}

/* A look has to come before a node can fill: that tells which block was last. */
static double pause_for(const struct watcher *watcher)
{
    if (watcher->run->is_real || watcher->run->debugger != 0)
        return SHORT_PAUSE;

    double pause = LONGEST_PAUSE;
    EACH_NODE (node, watcher->record->shape.hbw) {
        const uint64_t room = account_room(watcher->record, node_bit(node));

        if (room > 0 || watcher->record->exhaustion.outcome == OUTCOME_NONE)
            pause = fmin(pause, (double)room / FASTEST_WRITING);
    }
    return fmax(pause, SHORT_PAUSE);
}

double watcher_look(struct watcher *watcher, pid_t program)
{
    double pause = SHORT_PAUSE;

    /* A process may have been stopped with the lock. */
    if (record_lock_within(watcher->record, LOCK_NANOSECONDS)) {
        const double start = processor_seconds();

        if (clock_seconds() >= watcher->end_of_rest ||
            (!watcher->was_urgent && is_any_urgent(watcher))) {
            look_at_holders(watcher);
            watcher->end_of_rest = clock_seconds() + rest_after(start);
        }
        pause = fmax(pause_for(watcher), fmin(rest_after(start), LONGEST_PAUSE));
        record_unlock(watcher->record);
    }
    if (watcher->run->debugger != 0 && watcher->run->has_stopped)
        debug(watcher);
    return fmin(pause, search_for_outsiders(watcher, program));
}

void watcher_finish(struct watcher *watcher)
{
    struct record *record = watcher->record;

    /* A child that was forked a moment ago may be about to live on. */
    for (int naps = 0; naps < NAPS_FOR_A_BIRTH && watcher->run->unborn > 0; naps++)
        usleep(NAP_MICROSECONDS);
    record_lock(record);
    if (watcher->run->is_real)
        real_nodes_read(&watcher->real_nodes);
    RECORD_EACH (struct record_process, process, record, record->processes, next) {
        if (!is_ours(watcher, process) || process->ended || !holder_has_gone(process))
            continue;
        record->cut_short |= process->signal != 0;
        holder_write_off(&(struct holder){ record, process });
    }
    outsiders_settle(&watcher->outsiders, record);
    findings_settle(record);
    history_close(record);
    record_unlock(record);
}

void watcher_destroy(struct watcher *watcher)
{
    if (watcher != NULL)
        outsiders_free(&watcher->outsiders);
    free(watcher);
}
