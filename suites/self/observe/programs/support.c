/* Prints which levels work, after checking that registration and regions agree with that. */
#include <ompact/hooks.h>

#include "check.h"

#include <errno.h>

static void ignore(void *address, size_t length, void *data)
{
    (void)address;
    (void)length;
    (void)data;
}

static bool works(enum ompact_hooks_level level)
{
    const bool registered = ompact_hooks_register(level, ignore, ignore, NULL) == 0;

    CHECK(registered || errno == ENOTSUP);
    CHECK(registered == ((ompact_hooks_support() & (int)level) != 0));
    return registered;
}

int main(void)
{
    const bool blocks = works(OMPACT_HOOKS_BLOCKS);
    const bool system = works(OMPACT_HOOKS_SYSTEM);

    ompact_region_start("r");
    free(malloc(5));
    ompact_region_stop();
    CHECK(balanced("r", NULL, 1, 5) == blocks);
    printf("blocks %s, system %s\n", blocks ? "yes" : "no", system ? "yes" : "no");
    return 0;
}
