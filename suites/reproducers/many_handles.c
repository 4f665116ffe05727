#include "probes.h"

static void steps(void)
{
    check(has_room_for_handles(), "an allocator without traits was refused");
}
