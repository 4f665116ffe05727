#ifndef SUITES_CONFORMANCE_ENVIRONMENT_H
#define SUITES_CONFORMANCE_ENVIRONMENT_H

#include "suites/conformance/common.h"

/* How a value is parsed cannot depend on memkind; which allocators there are can. */
#define PARSING .settings = ONLY(SETTING_NO_MEMKIND)
#define WITH_HBW .settings = ONLY(SETTING_HBW)

PRINTF_LIKE(1, 2) struct variable_value value_of(const char *format, ...);

/* The null handle must draw on the same kind of memory as that created allocator. */
void expect_source_like(struct allocator *equivalent, size_t size);

#endif
