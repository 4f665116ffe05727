#include "harness/shim/core/watch.h"

#include "harness/shared/control.h"
#include "harness/shim/core/system.h"

#include <stdatomic.h>

struct watched {
    uintptr_t start;
    uintptr_t end;
    atomic_bool lost;
};

static struct watched ranges[WATCHED_RANGES_MAX];
static atomic_size_t count;

static void notice(enum system_event event, uintptr_t address, size_t length)
{
    for (size_t i = 0; event != SYSTEM_MAPPED && i < count; i++)
        if (address < ranges[i].end && address + length > ranges[i].start)
            ranges[i].lost = true;
}

bool watch_range(const void *address, size_t size)
{
    static bool listening;

    if (!listening) {
        listening = true;
        system_observer_add(notice);
        system_hear_inside_libc();
    }
    if (count == WATCHED_RANGES_MAX)
        return false;
    ranges[count].start = (uintptr_t)address;
    ranges[count].end = (uintptr_t)address + size;
    ranges[count].lost = false;
    count++;
    return true;
}

size_t watch_end_all(void)
{
    size_t lost = 0;

    for (size_t i = atomic_exchange(&count, 0); i > 0; i--)
        lost += ranges[i - 1].lost;
    return lost;
}
