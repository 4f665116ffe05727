/* Rewriting what is already loaded. */
#ifndef HARNESS_SHIM_CORE_DIVERT_H
#define HARNESS_SHIM_CORE_DIVERT_H

#include <stdbool.h>
#include <stdint.h>

/*
 * Makes a function jump to another as its first step, for good. The original cannot be called any
 * more. False on other processors than x86-64 and AArch64, and where code may not be written.
 */
bool divert_function(uintptr_t function, uintptr_t replacement);

/* Stores a word in a loaded module, even where that is read-only. */
bool divert_word(uintptr_t *word, uintptr_t value);

#endif
