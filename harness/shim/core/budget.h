/* A plain limit on the bytes held of the HBW kinds, for scenarios. */
#ifndef HARNESS_SHIM_CORE_BUDGET_H
#define HARNESS_SHIM_CORE_BUDGET_H

#include <stddef.h>

/* The limit_hbw of control.h. Not while other threads allocate. */
void budget_limit_hbw(size_t bytes);

#endif
