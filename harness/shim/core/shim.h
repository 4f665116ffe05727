/*
 * What all code inside the shim shares. The core is linked into two libraries:
 *   lib/ompact/shim.so  for workers: observes only between enter and leave, and has no tracer;
 *   lib/libompact.so    for programs, linked or preloaded: observes every call.
 */
#ifndef HARNESS_SHIM_CORE_SHIM_H
#define HARNESS_SHIM_CORE_SHIM_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>

#define EXPORTED __attribute__((visibility("default")))

/* Other kinds of thread-local variable may call malloc on first use. */
#define PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))

struct shim_thread {
    struct call *call;       /* The innermost OpenMP call in progress. */
    const void *heap_caller; /* Of the observed malloc or new in progress, or NULL. */
    unsigned entered;        /* Depth of enter(). */
    unsigned quiet;          /* Depth of shim_quiet_begin(). */
    unsigned looking_up;     /* Depth of the calls of dlsym that find what we wrap. */
    bool in_callback;        /* A user's callback is running, and must keep off the real heap. */
};

extern PER_THREAD struct shim_thread shim_thread;

/* Each of the two libraries defines it. */
extern const bool shim_observes_everything;

/* Between these, this thread's calls are the shim's own: not counted, failed or observed. */
static inline void shim_quiet_begin(void)
{
    shim_thread.quiet++;
}

static inline void shim_quiet_end(void)
{
    shim_thread.quiet--;
}

/* For a function that fails as libc's do. */
static inline int fail_with(int error)
{
    errno = error;
    return -1;
}

static inline bool shim_is_observing(void)
{
    return shim_thread.quiet == 0 && (shim_observes_everything || shim_thread.entered > 0);
}

/* Starters run in this order. Within one phase, their order is the link's and must not matter. */
enum start_phase {
    START_KERNEL,  /* Finds the way past our own wrappers, before memkind is first called. */
    START_ATTACH,  /* Gets in front of the other allocators, before anything is allocated. */
    START_CORE,    /* The setting, and the handlers that keep the core sound across a fork. */
    START_JOIN,    /* Becomes part of a run, and of its machine. */
    START_OBSERVE, /* What is built on the core. */
    START_PHASE_COUNT,
};

struct shim_starter {
    enum start_phase phase;
    void (*run)(void);
};

/*
 * SHIM_STARTER(name, phase) { ... } runs once, quietly, in shim_start(). That is the library's
 * constructor, but other libraries' constructors run before it. So every wrapper outside libc's
 * calls it first.
 */
#define SHIM_STARTER(name, phase)                                                               \
    static void name(void);                                                                     \
    __attribute__((                                                                             \
        used, section("shim_starters"))) static const struct shim_starter *const name##_entry = \
        &(const struct shim_starter){ phase, name };                                            \
    static void name(void)

void shim_start(void);

/* For calls that the constructors of libnuma and the runtimes make: nothing observes them yet. */
void shim_start_early(void);

/* The definition that ours hides, even in a library opened with RTLD_LOCAL; or NULL. Slow. */
void *shim_find_next(const char *name);

/*
 * Settles what shim_find_next answers for a name that stays. False if it was settled otherwise
 * already. Only in a SHIM_STARTER.
 */
bool shim_set_next(const char *name, void *definition);

/* Fills the cache of NEXT for the names that begin so. It may leave an error for dlerror. */
void shim_look_up_nexts(const char *prefix);

struct next_definition {
    void *_Atomic address;
    const char *name;
};

static inline void *shim_next(struct next_definition *next)
{
    void *found = next->address;

    if (found == 0)
        next->address = found = shim_find_next(next->name);
    return found;
}

/*
 * NEXT(mlock)(address, length): the same, cached and with the function's own type. All are looked
 * up at the start, since a look-up would wipe out a message that the program's dlerror is owed.
 */
#define NEXT(function) NEXT_NAMED(function, #function)
#define IN_NEXTS __attribute__((section("shim_nexts")))
#define NEXT_NAMED(function, symbol)                                       \
    (__extension__({                                                       \
        static struct next_definition cache IN_NEXTS = { .name = symbol }; \
        (__typeof__(&(function)))shim_next(&cache);                        \
    }))

#endif
