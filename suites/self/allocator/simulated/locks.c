/* Mutexes that abort unless they are taken and given back in turn, with no need of a race. */
#include "suites/self/allocator/simulated/machine.h"

#include <assert.h>
#include <pthread.h>

int __real_pthread_mutex_lock(pthread_mutex_t *mutex);
int __real_pthread_mutex_unlock(pthread_mutex_t *mutex);
int __wrap_pthread_mutex_lock(pthread_mutex_t *mutex);
int __wrap_pthread_mutex_unlock(pthread_mutex_t *mutex);

static _Thread_local pthread_mutex_t *held;

int __wrap_pthread_mutex_lock(pthread_mutex_t *mutex)
{
    assert(held == NULL);
    held = mutex;
    simulated_machine.mutex_calls++;
    return __real_pthread_mutex_lock(mutex);
}

int __wrap_pthread_mutex_unlock(pthread_mutex_t *mutex)
{
    assert(held == mutex);
    held = NULL;
    return __real_pthread_mutex_unlock(mutex);
}
