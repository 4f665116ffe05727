#include "harness/runner/interrupt.h"

#include "harness/runner/runner.h"

#include <signal.h>

static struct sigaction previous[COUNT_OF(stop_signals)];
static volatile sig_atomic_t received;

static void note_signal(int number)
{
    received = number;
}

int runner_interrupted(void)
{
    return received;
}

void interrupt_catch(void)
{
    const struct sigaction action = { .sa_handler = note_signal, .sa_flags = SA_RESTART };

    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        sigaction(stop_signals[i], NULL, &previous[i]);
        /* A shell ignores SIGINT for its background jobs, but kill -INT still means it. */
        if (previous[i].sa_handler != SIG_IGN || stop_signals[i] == SIGINT)
            sigaction(stop_signals[i], &action, NULL);
    }
}

void interrupt_release(void)
{
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        sigaction(stop_signals[i], &previous[i], NULL);
}

void interrupt_poll(struct pollfd *sources, nfds_t count)
{
    sigset_t usual;

    signals_hold(HOLD_STOP, &usual);
    if (!received)
        ppoll(sources, count, NULL, &usual);
    sigprocmask(SIG_SETMASK, &usual, NULL);
}
