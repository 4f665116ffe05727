#include "harness/shim/tracer/crash.h"

#include "harness/shared/macros.h"
#include "harness/shim/capacity/capacity.h"
#include "harness/shim/core/shim.h"
#include "harness/shim/tracer/session.h"
#include "harness/shim/tracer/stack.h"

#include <signal.h>

static const int crash_signals[] = { SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL };
static struct sigaction earlier_actions[COUNT_OF(crash_signals)];

static void note_crash(int signal_number)
{
    if (session.process == NULL || session.process->signal != 0)
        return;
    session.process->signal = signal_number;
    if (!shim_is_observing())
        return; /* This thread may hold the record's lock. */
    shim_quiet_begin();
    capacity_look_thoroughly(); /* A real kernel may have killed it before it got this far. */
    session.process->crash = stack_from(NULL).stack;
    shim_quiet_end();
}

static void on_crash(int signal_number, siginfo_t *cause, void *context)
{
    const struct sigaction *earlier = earlier_actions;

    while (crash_signals[earlier - earlier_actions] != signal_number)
        earlier++;
    note_crash(signal_number);

    /* Call a handler rather than put it back: a later one may have taken our place, and call us. */
    if (earlier->sa_handler != SIG_DFL && (earlier->sa_flags & (int)SA_RESETHAND) == 0) {
        if ((earlier->sa_flags & SA_SIGINFO) != 0)
            earlier->sa_sigaction(signal_number, cause, context);
        else
            earlier->sa_handler(signal_number);
        return;
    }
    sigaction(signal_number, earlier, NULL);
    if (cause == NULL || cause->si_code <= 0)
        raise(signal_number); /* A real fault comes again by itself. */
}

void crash_watch(void)
{
    static atomic_flag watching = ATOMIC_FLAG_INIT;
    struct sigaction action = { .sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK };

    if (atomic_flag_test_and_set(&watching))
        return;
    for (size_t i = 0; i < COUNT_OF(crash_signals); i++) {
        sigaction(crash_signals[i], NULL, &earlier_actions[i]);
        if (earlier_actions[i].sa_handler != SIG_IGN)
            sigaction(crash_signals[i], &action, NULL);
    }
}
