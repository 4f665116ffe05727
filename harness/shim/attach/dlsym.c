/*
 * Runtimes reach memkind, and many programs CUDA, by dlopen and dlsym, which passes no wrapper.
 * So dlsym gives them our wrapper in place of the very function that it would pass calls on to.
 *
 * RTLD_NEXT and RTLD_DEFAULT go by who called, so the real dlsym has to be jumped to and not
 * called. C cannot promise that.
 */
#include "harness/shim/attach/dynamic.h"
#include "harness/shim/core/shim.h"

#include <dlfcn.h>

#if defined(__x86_64__)
#define FIRST_GLIBC "GLIBC_2.2.5"
#define DLSYM_BODY                      \
    "endbr64\n"                         \
    "push %rdi; push %rsi; push %rsi\n" \
    ".cfi_adjust_cfa_offset 24\n"       \
    "call choose_dlsym\n"               \
    "pop %rsi; pop %rsi; pop %rdi\n"    \
    ".cfi_adjust_cfa_offset -24\n"      \
    "jmp *%rax\n"
#elif defined(__aarch64__)
#define FIRST_GLIBC "GLIBC_2.17"
#define DLSYM_BODY                                          \
    "hint #34\n" /* bti c */                                \
    "stp x0, x1, [sp, #-32]!\n"                             \
    "str x30, [sp, #16]\n"                                  \
    ".cfi_adjust_cfa_offset 32\n .cfi_rel_offset x30, 16\n" \
    "bl choose_dlsym\n"                                     \
    "mov x16, x0\n"                                         \
    "ldr x30, [sp, #16]\n"                                  \
    "ldp x0, x1, [sp], #32\n"                               \
    ".cfi_adjust_cfa_offset -32\n .cfi_restore x30\n"       \
    "br x16\n"
#endif

#ifdef DLSYM_BODY

typedef void *look_up(void *handle, const char *name);

static look_up *real_dlsym(void)
{
    static void *_Atomic real;

    if (real == NULL)
        real = dlvsym(RTLD_NEXT, "dlsym", FIRST_GLIBC);
    /* Before glibc 2.34 it is in libdl, which may come before us. */
    if (real == NULL)
        real = dlvsym(RTLD_DEFAULT, "dlsym", FIRST_GLIBC);
    return __extension__(look_up *) real;
}

static void *look_up_wrapper(void *handle, const char *name)
{
    void *found = real_dlsym()(handle, name);

    if (found == NULL)
        return NULL;

    const struct dynamic self = dynamic_of(module_of_shim());
    const uintptr_t wrapper = dynamic_function(&self, name);
    return wrapper != 0 && shim_find_next(name) == found ? (void *)wrapper : found;
}

look_up *choose_dlsym(const void *handle, const char *name);

__attribute__((used)) look_up *choose_dlsym(const void *handle, const char *name)
{
    const bool by_handle = handle != RTLD_DEFAULT && handle != RTLD_NEXT;

    if (by_handle && shim_thread.quiet == 0 && family_of_name(name) == FAMILY_PROVIDER)
        return look_up_wrapper;
    return real_dlsym();
}

__asm__(".pushsection .text\n"
        ".balign 16\n"
        ".globl dlsym\n"
        ".type dlsym, %function\n"
        "dlsym:\n"
        ".cfi_startproc\n" DLSYM_BODY ".cfi_endproc\n"
        ".size dlsym, . - dlsym\n"
        ".popsection");

#endif
