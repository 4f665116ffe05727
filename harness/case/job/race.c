/*
 * Threads that call the subject at once. Left alone on a busy machine they might never overlap,
 * so a timer keeps putting each to sleep wherever it happens to be.
 */
#include "harness/case/job/trial.h"
#include "harness/shared/thread_id.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

enum { RUN_NANOSECONDS = 20000, NAP_NANOSECONDS = 1000 };

struct race {
    thread_body *body;
    void *argument;
};

static pthread_barrier_t barrier;
static _Thread_local timer_t timer;
static _Thread_local volatile sig_atomic_t interrupting;

static void set_timer(long nanoseconds)
{
    if (interrupting)
        timer_settime(timer, 0, &(struct itimerspec){ .it_value.tv_nsec = nanoseconds }, NULL);
}

static void nap(int signal_number)
{
    const int saved_errno = errno;

    (void)signal_number;
    nanosleep(&(struct timespec){ .tv_nsec = NAP_NANOSECONDS }, NULL);
    set_timer(RUN_NANOSECONDS);
    errno = saved_errno;
}

void case_race_barrier(void)
{
    set_timer(0);
    pthread_barrier_wait(&barrier);
    set_timer(RUN_NANOSECONDS);
}

static void run_racer(unsigned thread, void *argument)
{
    const struct race *race = argument;
    struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGURG };

    event._sigev_un._tid = kernel_thread_id();
    interrupting = !case_under_valgrind() && timer_create(CLOCK_MONOTONIC, &event, &timer) == 0;
    if (thread == 0)
        memcheck_begin();
    case_race_barrier();
    race->body(thread, race->argument);
    case_race_barrier();
    if (thread == 0)
        memcheck_end("to the calls");
    if (interrupting) {
        interrupting = false;
        timer_delete(timer);
    }
}

void case_race(unsigned threads, thread_body *body, void *argument)
{
    threads_require_simultaneous();
    sigaction(SIGURG, &(struct sigaction){ .sa_handler = nap, .sa_flags = SA_RESTART }, NULL);
    pthread_barrier_init(&barrier, NULL, threads);
    case_calling("%s or omp_free, on %u threads at once", routine_name(case_routine()), threads);
    threads_run(ANY_THREADS, threads, run_racer, &(struct race){ body, argument });
    pthread_barrier_destroy(&barrier);
    trial.holdings_unsteady = true;
}

void *case_race_request(const struct allocator *allocator, size_t size)
{
    const struct omp_request request = case_call_for(size);

    trial.job->shim->enter();
    void *address = omp_request_make(trial.api, &request, allocator->handle, NULL,
                                     trial.api->profile.value[ALLOCATOR_NULL]);
    trial.job->shim->leave();
    return address;
}

void *case_race_resize(void *address, size_t size, const struct allocator *allocator)
{
    trial.job->shim->enter();
    void *resized = trial.api->omp_realloc(address, size, allocator->handle, allocator->handle);
    trial.job->shim->leave();
    return resized;
}

void case_race_release(void *address, const struct allocator *allocator)
{
    trial.job->shim->enter();
    trial.api->omp_free(address, allocator->handle);
    trial.job->shim->leave();
}
