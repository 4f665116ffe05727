/*
 * Set-ups and checks that cases on several topics share. A twin of an allocator is another one
 * with the same space and traits. A control step shows that the trial can be judged at all.
 */
#ifndef SUITES_CONFORMANCE_COMMON_H
#define SUITES_CONFORMANCE_COMMON_H

#include "suites/conformance/tables.h"

/* For a case that resizes blocks which request() obtains with another routine. */
#define NEEDS_REALLOC .needs = ONLY(ROUTINE_REALLOC)

/* A pool of POOL_BYTES with null_fb: what it refuses, and when, shows how full it is. */
#define create_pool() create(POOL(POOL_BYTES), NULL_FB)

/* Each makes one request, and frees what it gets. */
#define REQUIRE_SERVES(...) HERE(require_serves(__VA_ARGS__))
#define EXPECT_SERVES(...) HERE(expect_serves(__VA_ARGS__))
#define EXPECT_REFUSES(...) HERE(expect_refuses(__VA_ARGS__))
bool serves(struct allocator *allocator, size_t size);
void require_serves(struct allocator *allocator, size_t size);
void expect_serves(struct allocator *allocator, size_t size, const char *why);
void expect_refuses(struct allocator *allocator, size_t size, const char *why);

#define REQUIRE_GIGABYTES() \
    (case_under_valgrind() ? case_skip("blocks of gigabytes are too slow under Valgrind") : (void)0)

/* For control steps. */
#define is_aligned(block, alignment) ((uintptr_t)case_address(block) % (alignment) == 0)

/* For a rule that only asks the calls so far to have returned: a crash or a hang fails it. */
#define EXPECT_SURVIVAL() EXPECT(true, "the calls return", "they did")

/* For cases that use a pool as their instrument: it must refuse, serve and recover. */
#define REQUIRE_WORKING_POOLS() HERE(require_working_pools())
void require_working_pools(void);

/* Comes first in a case that resizes under traits, but is about something else. */
#define REQUIRE_SOUND_RESIZING() HERE(require_sound_resizing())
void require_sound_resizing(void);

/* For cases that ask of another routine an alignment that omp_alloc owes too. Keeps some blocks. */
#define REQUIRE_ALLOC_ALIGNMENT(...) HERE(require_alloc_alignment(__VA_ARGS__))
void require_alloc_alignment(struct allocator *allocator, size_t alignment);

/* The largest request, to within 64 bytes, that a new twin of a null_fb pool serves. */
size_t largest_fit(const struct allocator *pool, size_t pool_size);

/* A request that nearly fills such a pool, so that a small loss of room makes it fail. */
#define nearly_largest_fit(pool) HERE(find_nearly_largest_fit(pool))
size_t find_nearly_largest_fit(const struct allocator *pool);

/* Requests blocks of that size until one fails, which must be by `limit` bytes. Keeps them. */
#define EXPECT_EXHAUSTION(...) HERE(expect_exhaustion(__VA_ARGS__))
size_t expect_exhaustion(struct allocator *allocator, size_t size, size_t limit, const char *why);

/* A chain of that many tiny pools that ends in `last`, and so passes every request to it. */
#define chain_to(...) HERE(create_chain(__VA_ARGS__))
struct allocator *create_chain(struct allocator *last, unsigned hops);

/* Returns the allocator to ask. */
#define create_route(route) HERE(build_route(route))
struct allocator *build_route(struct route route);

/* Has blocks of mixed sizes live at once, and runs `check` on each as it comes. */
enum { MIXED_SIZE_COUNT = 10 };
struct mixed_blocks {
    struct block *blocks[MIXED_SIZE_COUNT];
};
typedef void block_check(struct block *block);
struct mixed_blocks request_mixed_sizes(struct allocator *allocator, block_check *check);

/* Like create_on, with two more traits in front. Of two values for one key it takes `second`. */
#define create_with_pair(space, first, second, ...) \
    HERE(create_with_pair_from(space, first, second, TRAITS(__VA_ARGS__)))
struct allocator *create_with_pair_from(enum constant space, struct omp_trait first,
                                        struct omp_trait second, struct omp_traits more);

/* For cases that inject faults under traits, but are about what happens afterwards. */
#define REQUIRE_SURVIVABLE_FAULTS() HERE(require_survivable_faults())
void require_survivable_faults(void);

/* A size that the fault makes a twin of this null_fb allocator refuse. Requires one. */
#define size_refused_under_fault(...) HERE(find_size_refused_under_fault(__VA_ARGS__))
size_t find_size_refused_under_fault(const struct allocator *allocator, const char *pattern);

/* Tells when a run of addresses or handles, each given back at once, comes round again. */
struct recurrence {
    uintptr_t remembered;
    size_t count;
};
bool recurs(struct recurrence *recurrence, uintptr_t value);

/* Records which back end serves the allocator, which is NULL if it was refused. */
void note_source(const char *name, struct allocator *allocator);

const char *name_of_allocator(uintptr_t handle);

#endif
