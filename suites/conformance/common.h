/* Set-ups and checks that cases on several topics share. */
#ifndef SUITES_CONFORMANCE_COMMON_H
#define SUITES_CONFORMANCE_COMMON_H

#include "harness/case/case.h"

#define POOL_BYTES (64 * KIB)
#define MOST_OF_POOL (40 * KIB) /* One fits, unless overhead is heavy; two never do. */
#define QUARTER (POOL_BYTES / 4)
#define TINY_POOL POOL(16) /* Any request of MODEST bytes fails in it. */
#define MODEST ((size_t)1024)
#define IMPOSSIBLE ((size_t)1 << 60) /* More than the address space. */
#define MALLOC_ALIGNMENT _Alignof(max_align_t)

/* For a case that resizes blocks which request() obtains with another routine. */
#define REALLOC .needs = ONLY(ROUTINE_REALLOC)

enum { SPACE_COUNT = 5, PREDEFINED_COUNT = 8 };

#define nth_space(n) ((enum constant)(SPACE_DEFAULT + (n)))
#define nth_predefined(n) case_predefined((enum constant)(ALLOCATOR_DEFAULT + (n)))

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

/* For a rule that only asks the calls so far to have returned. */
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
#define tight_fit(pool) HERE(nearly_largest_fit(pool))
size_t nearly_largest_fit(const struct allocator *pool);

/* Requests blocks of that size until one fails, which must be by `limit` bytes. Keeps them. */
#define EXPECT_EXHAUSTION(...) HERE(expect_exhaustion(__VA_ARGS__))
size_t expect_exhaustion(struct allocator *allocator, size_t size, size_t limit, const char *why);

/* A chain of that many tiny pools that ends in `last`, and so passes every request to it. */
#define chain_to(...) HERE(create_chain(__VA_ARGS__))
struct allocator *create_chain(struct allocator *last, unsigned hops);

/* The ways in which a request can reach the allocator that serves it. */
enum { ROUTE_COUNT = 8 };
#define route(n) HERE(create_route(n))
struct allocator *create_route(unsigned number);

/* Has blocks of mixed sizes live at once, and runs `check` on each as it comes. */
enum { SURVEY_BLOCKS = 10 };
struct survey {
    struct block *blocks[SURVEY_BLOCKS];
};
typedef void block_check(struct block *block);
struct survey survey(struct allocator *allocator, block_check *check);

/* Every legal value of the 5.0 traits but the pool's, the alignment's and the fallback's. */
enum { SIDE_TRAIT_COUNT = 14 };
struct omp_trait side_trait(unsigned number);

/* Every space with every pair of those. `more` is added to them. Requires a handle. */
enum { COMBINATION_COUNT = SPACE_COUNT * SIDE_TRAIT_COUNT * (SIDE_TRAIT_COUNT - 1) / 2 };
#define create_combination(n, ...) HERE(create_nth_combination(n, TRAITS(__VA_ARGS__)))
struct allocator *create_nth_combination(unsigned number, struct omp_traits more);

/* Sets of fault points that, between them, stop each source of memory alone. */
enum { SOURCE_COUNT = 7 };
const char *source_pattern(unsigned number);

/* Makes those points fail throughout every request, until case_fault_fired. */
#define starve(pattern) case_fail_at(pattern, FAULT_FROM_CALL, 1)

/* For cases that inject faults under traits, but are about what happens afterwards. */
#define REQUIRE_SURVIVABLE_STARVATION() HERE(require_survivable_starvation())
void require_survivable_starvation(void);

/* A size that the fault makes a twin of this null_fb allocator refuse. Requires one. */
#define starvable_size(...) HERE(find_starvable_size(__VA_ARGS__))
size_t find_starvable_size(const struct allocator *allocator, const char *pattern);

/* Follows addresses or handles that are given back at once, to see whether they come round again.
 */
struct recurrence {
    uintptr_t remembered;
    size_t count;
};
bool recurs(struct recurrence *recurrence, uintptr_t value);

/* Records which back end serves the allocator, which is NULL if it was refused. */
void note_source(const char *name, struct allocator *allocator);

const char *name_of_allocator(uintptr_t handle);

#endif
