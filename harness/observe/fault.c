#include "harness/observe/include/ompact/fault.h"

#include "harness/shared/fault_syntax.h"
#include "harness/shim/core/faults.h"
#include "harness/shim/core/libfiu.h"
#include "harness/shim/core/shim.h"

#include <errno.h>

EXPORTED int ompact_fail(const char *fault)
{
    struct fault parsed;

    shim_start();
    if (fault == NULL || fault_read(fault, 0, &parsed) != FAULT_WELL_FORMED)
        return fail_with(EINVAL);
    libfiu_load();
    return fault_arm(&parsed) ? 0 : fail_with(ENOTSUP);
}

EXPORTED void ompact_heal(void)
{
    fault_disarm_all();
}

EXPORTED unsigned long ompact_faults_fired(void)
{
    return fault_failures("*");
}
