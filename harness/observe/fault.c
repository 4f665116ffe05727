#include "harness/observe/include/ompact/fault.h"

#include "harness/shared/fault_syntax.h"
#include "harness/shim/core/faults.h"
#include "harness/shim/core/shim.h"

#include <dlfcn.h>
#include <errno.h>

/* Only programs that inject faults need libfiu, so the library is not linked with it. */
static void load_libfiu(void)
{
    shim_quiet_begin();
    if (!fault_prepare() && dlopen("libfiu.so.0", RTLD_NOW) == NULL)
        dlerror();
    shim_quiet_end();
}

EXPORTED int ompact_fail(const char *fault)
{
    struct fault parsed;

    shim_start();
    if (fault == NULL || fault_read(fault, 0, &parsed) != FAULT_WELL_FORMED) {
        errno = EINVAL;
        return -1;
    }
    load_libfiu();
    if (!fault_arm(&parsed)) {
        errno = ENOTSUP;
        return -1;
    }
    return 0;
}

EXPORTED void ompact_heal(void)
{
    fault_disarm_all();
}
