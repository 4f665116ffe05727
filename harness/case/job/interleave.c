/*
 * Two calls in a chosen order. A timer rarely stops a thread between two neighbouring instructions,
 * so here one thread is single-stepped, and waits for the other at the given points.
 */
#include "harness/case/job/trial.h"

#include <errno.h>
#include <link.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>

#if defined(__x86_64__)

/* A rival that takes longer than this waits for a lock, and has to let the other thread go on. */
enum { PATIENCE_NANOSECONDS = 1000000, NANOSECONDS_PER_SECOND = 1000000000 };

enum { TRAP_FLAG = 1 << 8 };

/* Instructions outside the subject are not numbered, but cost a signal all the same. */
enum { TRAPS_MAX = 4096 };

enum rival { RIVAL_IDLE, RIVAL_CALLED, RIVAL_RUNNING };

static struct {
    thread_body *body;
    void *argument;
    unsigned first_stop, last_stop;
    uintptr_t code, code_size; /* The subject's. */
    atomic_uint traps, steps;
    atomic_bool call_is_over, was_outside;
    _Atomic enum rival rival;
    sem_t go, done;
} duel;

static struct timespec in_a_moment(clockid_t clock)
{
    struct timespec deadline;

    clock_gettime(clock, &deadline);
    deadline.tv_nsec += PATIENCE_NANOSECONDS;
    deadline.tv_sec += deadline.tv_nsec / NANOSECONDS_PER_SECOND;
    deadline.tv_nsec %= NANOSECONDS_PER_SECOND;
    return deadline;
}

static void wait_a_moment_for(sem_t *semaphore)
{
#if __GLIBC_PREREQ(2, 30)
    const struct timespec deadline = in_a_moment(CLOCK_MONOTONIC);
    sem_clockwait(semaphore, CLOCK_MONOTONIC, &deadline);
#else
    const struct timespec deadline = in_a_moment(CLOCK_REALTIME);
    sem_timedwait(semaphore, &deadline);
#endif
}

/* If the rival still waits, a call that has just returned may have released its lock. */
static void let_rival_run(void)
{
    if (duel.rival == RIVAL_RUNNING && duel.was_outside)
        wait_a_moment_for(&duel.done);
    if (duel.rival != RIVAL_IDLE)
        return;
    while (sem_trywait(&duel.done) == 0)
        continue;
    duel.rival = RIVAL_CALLED;
    sem_post(&duel.go);
    while (duel.rival == RIVAL_CALLED)
        wait_a_moment_for(&duel.done);
    if (duel.rival == RIVAL_RUNNING)
        wait_a_moment_for(&duel.done);
}

/* A trap while its signal is blocked would end the process. */
static bool may_block_signals(const greg_t *registers)
{
    const unsigned char *next = (const unsigned char *)registers[REG_RIP];

    return registers[REG_RAX] == SYS_rt_sigprocmask && next[0] == 0x0f && next[1] == 0x05;
}

/* The first signal is raised by hand, and sets the flag that brings the others. */
static void on_step(int signal_number, siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const bool in_subject = (uintptr_t)registers[REG_RIP] - duel.code < duel.code_size;
    const int saved_errno = errno;

    (void)signal_number, (void)info;
    registers[REG_EFL] &= ~TRAP_FLAG;
    if (duel.call_is_over)
        return;
    if (in_subject && duel.steps++ >= duel.first_stop)
        let_rival_run();
    duel.was_outside = !in_subject;
    if (duel.steps <= duel.last_stop && ++duel.traps < TRAPS_MAX && !may_block_signals(registers))
        registers[REG_EFL] |= TRAP_FLAG;
    errno = saved_errno;
}

static int find_subjects_code(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (int i = 0; i < library->dlpi_phnum; i++) {
        duel.code = library->dlpi_addr + library->dlpi_phdr[i].p_vaddr;
        duel.code_size = library->dlpi_phdr[i].p_memsz;
        if ((uintptr_t)trial.api->omp_alloc - duel.code < duel.code_size)
            return 1;
    }
    return 0;
}

static void take_steps(void)
{
    __asm__ volatile("int3" ::: "memory");
    duel.body(0, duel.argument);
    duel.call_is_over = true;
    sem_post(&duel.go);
}

static void be_rival(void)
{
    for (;;) {
        if (sem_wait(&duel.go) != 0)
            continue;
        if (duel.call_is_over)
            return;
        duel.rival = RIVAL_RUNNING;
        duel.body(1, duel.argument);
        duel.rival = RIVAL_IDLE;
        sem_post(&duel.done);
    }
}

static void take_side(unsigned thread, void *unused)
{
    (void)unused;
    (thread == 0 ? take_steps : be_rival)();
}

void case_interleave(unsigned first, unsigned last, thread_body *body, void *argument)
{
    const struct sigaction stepper = { .sa_sigaction = on_step, .sa_flags = SA_SIGINFO };

    if (case_under_valgrind())
        case_skip_all("Valgrind cannot single-step a thread");
    threads_require_simultaneous();
    duel.body = body;
    duel.argument = argument;
    duel.first_stop = first;
    duel.last_stop = last;
    duel.steps = duel.traps = 0;
    duel.call_is_over = false;
    dl_iterate_phdr(find_subjects_code, NULL);
    sem_init(&duel.go, 0, 0);
    sem_init(&duel.done, 0, 0);
    sigaction(SIGTRAP, &stepper, NULL);
    case_calling("%s or omp_free, on two threads at once", routine_name(case_routine()));
    threads_run(ANY_THREADS, 2, take_side, NULL);
    trial.holdings_unsteady = true;
}

#else

void case_interleave(unsigned first, unsigned last, thread_body *body, void *argument)
{
    (void)first, (void)last, (void)body, (void)argument;
    case_skip_all("a thread cannot single-step itself on this processor");
}

#endif
