/* For unit tests that need the shim beneath them: the program starts itself again above it. */
#ifndef SUITES_SELF_SHIM_ABOVE_H
#define SUITES_SELF_SHIM_ABOVE_H

#include "harness/base/path.h"
#include "harness/shared/control.h"
#include "suites/self/unit.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

static const struct shim_control *shim;

#define ABOVE_THE_SHIM(role, setting)                                            \
    __attribute__((constructor)) static void get_above_the_shim(void)            \
    {                                                                            \
        shim = dlsym(RTLD_DEFAULT, SHIM_CONTROL_SYMBOL);                         \
        if (shim == NULL) {                                                      \
            const char *launcher = path_in_tree("../helpers/under-shim");        \
                                                                                 \
            execl(launcher, launcher, role, setting, path_of_self(), (char *)0); \
            abort();                                                             \
        }                                                                        \
        shim->warm_up();                                                         \
    }

/* Makes one call as the subject. CUnit allocates, so assertions stay outside. */
#define AS_SUBJECT(statement) \
    do {                      \
        shim->enter();        \
        statement;            \
        shim->leave();        \
    } while (0)

#endif
