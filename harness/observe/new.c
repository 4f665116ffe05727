/*
 * C++'s operator new and delete, in all their forms, under the names that the ABI gives them.
 * They are served from the malloc family here, so that no exception crosses a call in progress.
 */
#include "harness/shim/core/heap.h"
#include "harness/shim/core/modules.h"
#include "harness/shim/core/shim.h"

#include <dlfcn.h>
#include <stdlib.h>

#define ALIGNED "St11align_val_t"
#define NOTHROW "RKSt9nothrow_t"

typedef void new_handler(void);

static new_handler *current_new_handler(void)
{
    new_handler *(*get)(void);

    *(void **)&get = shim_find_next("_ZSt15get_new_handlerv");
    return get ? get() : NULL;
}

static _Noreturn void throw_bad_alloc(void)
{
    void (*throw)(void);

    *(void **)&throw = shim_find_next("_ZSt17__throw_bad_allocv");
    if (throw != NULL)
        throw();
    abort();
}

static inline void *try_new(size_t size, size_t alignment, const void *caller)
{
    struct call call = call_of(SOURCE_NEW, POINT_MALLOC, size, caller);

    return alignment != 0 ? heap_memalign(&call, alignment) : heap_malloc(&call);
}

static void *new_or_throw(size_t size, size_t alignment, const void *caller)
{
    void *block;

    while ((block = try_new(size, alignment, caller)) == NULL) {
        new_handler *handler = current_new_handler();

        if (handler == NULL)
            throw_bad_alloc();
        handler();
    }
    return block;
}

/* If the program has operators of its own, the C++ library knows which form has to call which. */
static bool program_replaces_some(void)
{
    static const char *const replaceable[] = {
        "_Znwm",         "_Znam",         "_ZdlPv",         "_ZdaPv",
        "_Znwm" ALIGNED, "_Znam" ALIGNED, "_ZdlPv" ALIGNED, "_ZdaPv" ALIGNED,
    };
    const struct module self = module_of_shim();

    for (size_t i = 0; i < sizeof(replaceable) / sizeof(replaceable[0]); i++) {
        const void *first = dlsym(RTLD_DEFAULT, replaceable[i]);

        if (first != NULL && !module_contains(&self, (uintptr_t)first))
            return true;
    }
    return false;
}

static _Atomic enum { UNDECIDED, SERVE, PASS_ON } course;

static void decide_course(void)
{
    shim_quiet_begin();
    course = program_replaces_some() ? PASS_ON : SERVE;
    dlerror();
    shim_quiet_end();
}

/* Not a starter, which might run before takeover.c has put our operators in front. */
__attribute__((constructor)) static void decide_before_main(void)
{
    shim_start();
    decide_course();
}

static inline bool passes_on(void)
{
    if (course == UNDECIDED)
        decide_course();
    return course == PASS_ON;
}

#define THROWING_NEW(name, symbol, alignment, parameters, arguments)       \
    EXPORTED void *name parameters __asm__(symbol);                        \
    void *name parameters                                                  \
    {                                                                      \
        if (passes_on() && NEXT_NAMED(name, symbol) != NULL)               \
            return NEXT_NAMED(name, symbol) arguments;                     \
        return new_or_throw(size, alignment, __builtin_return_address(0)); \
    }

/* A new-handler may throw, and only the C++ library can catch that. */
#define NOTHROW_NEW(name, symbol, alignment, parameters, arguments)                          \
    EXPORTED void *name parameters __asm__(symbol);                                          \
    void *name parameters                                                                    \
    {                                                                                        \
        if (passes_on() && NEXT_NAMED(name, symbol) != NULL)                                 \
            return NEXT_NAMED(name, symbol) arguments;                                       \
                                                                                             \
        void *block = try_new(size, alignment, __builtin_return_address(0));                 \
        return block || !current_new_handler() ? block : NEXT_NAMED(name, symbol) arguments; \
    }

#define DELETE(name, symbol, parameters, arguments)          \
    EXPORTED void name parameters __asm__(symbol);           \
    void name parameters                                     \
    {                                                        \
        struct call call = CALL(SOURCE_NEW, POINT_NONE, 0);  \
                                                             \
        if (passes_on() && NEXT_NAMED(name, symbol) != NULL) \
            NEXT_NAMED(name, symbol) arguments;              \
        else                                                 \
            heap_free(&call, block);                         \
    }

// clang-format off
#define ALL_FORMS(name, new, delete) \
    THROWING_NEW(new_##name, new, 0, (size_t size), (size)) \
    THROWING_NEW(new_aligned_##name, new ALIGNED, align, (size_t size, size_t align), (size, align)) \
    NOTHROW_NEW(new_nothrow_##name, new NOTHROW, 0, (size_t size, void *tag), (size, tag)) \
    NOTHROW_NEW(new_aligned_nothrow_##name, new ALIGNED NOTHROW, align, \
                (size_t size, size_t align, void *tag), (size, align, tag)) \
    DELETE(delete_##name, delete, (void *block), (block)) \
    DELETE(delete_sized_##name, delete "m", (void *block, size_t size), (block, size)) \
    DELETE(delete_nothrow_##name, delete NOTHROW, (void *block, void *tag), (block, tag)) \
    DELETE(delete_aligned_##name, delete ALIGNED, (void *block, size_t align), (block, align)) \
    DELETE(delete_sized_aligned_##name, delete "m" ALIGNED, \
           (void *block, size_t size, size_t align), (block, size, align)) \
    DELETE(delete_aligned_nothrow_##name, delete ALIGNED NOTHROW, \
           (void *block, size_t align, void *tag), (block, align, tag))
// clang-format on

ALL_FORMS(object, "_Znwm", "_ZdlPv")
ALL_FORMS(array, "_Znam", "_ZdaPv")
