/*
 * Unit tests. Write UNIT_TEST(name) { ... } with CUnit's assertions; unit.c supplies main.
 * Each test has a process of its own, and one that asserts nothing fails.
 */
#ifndef SUITES_SELF_UNIT_H
#define SUITES_SELF_UNIT_H

#include <CUnit/CUnit.h>

void unit_register(const char *name, CU_TestFunc test);

/* Ends the test, as one that cannot run on this machine. */
_Noreturn void unit_skip(const char *reason);

#define UNIT_TEST(name)                                            \
    static void name(void);                                        \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        unit_register(#name, name);                                \
    }                                                              \
    static void name(void)

#endif
