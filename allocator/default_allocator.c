#include "allocator/default_allocator.h"

#include "allocator/allocator.h"
#include "allocator/env_value.h"
#include "allocator/foreign.h"
#include "allocator/handles.h"
#include "allocator/host.h"
#include "allocator/message.h"

#include <pthread.h>
#include <stdlib.h>

/*
 * The host reads OMP_ALLOCATOR too, in its own way, and starts its word with a handle of its own.
 * We mark what we store there, and take any unmarked word to mean our initial value.
 */
#define SET_BY_US HANDLE_SPARE_BIT

static struct env_value wanted = { .predefined = DEFAULT_MEM_ALLOC };
static const char *problem;
static allocator_handle initial;

static void parse_variable(void)
{
    const char *text = getenv("OMP_ALLOCATOR");

    if (text == NULL)
        text = getenv("OMP_ALLOCATOR_ALL");
    if (text != NULL && *text != '\0')
        problem = env_value_parse(text, &wanted);
}

/* At load, so that later changes have no effect; or sooner, if another library's start-up asks. */
__attribute__((constructor)) static void read_variable(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, parse_variable);
}

static void create_initial(void)
{
    read_variable();
    if (problem == NULL)
        initial = wanted.predefined != NULL_ALLOCATOR
                      ? wanted.predefined
                      : allocator_create_initial(wanted.space, wanted.traits, wanted.trait_count);
    if (initial == NULL_ALLOCATOR) {
        message_warn("OMP_ALLOCATOR is ignored: %s",
                     problem != NULL ? problem : "no such allocator can be made");
        initial = DEFAULT_MEM_ALLOC;
    }
}

allocator_handle default_allocator_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const uintptr_t word = host_task_word();

    if (word & SET_BY_US)
        return word ^ SET_BY_US;
    pthread_once(&once, create_initial);
    return initial;
}

void default_allocator_set(allocator_handle handle)
{
    if (handle == NULL_ALLOCATOR)
        handle = DEFAULT_MEM_ALLOC;
    if (allocator_find(handle) == NULL && !foreign_is_allocator(handle))
        allocator_require(handle, "the new default allocator");
    host_set_task_word(handle | SET_BY_US);
}
