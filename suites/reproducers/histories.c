/*
 * A runtime treats each range of sizes in its own way, and a call may leave a wrong record that
 * only a later call of another kind reads. So blocks of every magnitude go through each pair of
 * changes, and then everything that depends on their records is tried.
 */
#include "mixed_use.h"
#include "probes.h"
#include "steady_state.h"

enum change { STAY, CREEP, DOUBLE, TRIM, HALVE, MOVE, TRIM_AND_MOVE, FAIL, FAIL_TO_MOVE, CHANGES };

/* Up to the first size a block has two changes, up to the second any one, and above that a few. */
enum { PAIRS_UP_TO = 10 << 10, EACH_UP_TO = 2 << 20 };

static struct user *const pool = &users[0], *const unlimited = &users[1];
static struct user *const larger_pool = &users[2];
static struct slot *const ballast = &hands[0].slots[0], *const subject = &hands[0].slots[1];
static struct slot *const neighbour = &hands[0].slots[2];

static size_t magnitude;
static int null_handle_works;

/* The size at which the block overflows the pool by one byte. */
static size_t too_much_for(const struct user *user)
{
    return user->limit - user->used + (subject->user == user ? subject->size : 0) + 1;
}

static void expect_true_counts(void)
{
    expect_no_spare_room(pool);
    expect_no_spare_room(larger_pool);
}

static void undergo(enum change kind)
{
    struct user *const own = subject->user;
    const size_t size = subject->size;
    const struct {
        size_t size;
        struct user *to;
    } calls[CHANGES] = {
        [STAY] = { size, own },
        [CREEP] = { size + size / 64 + 1, own },
        [DOUBLE] = { 2 * size + 9, own },
        [TRIM] = { size - size / 8, own },
        [HALVE] = { size * 2 / 5, own },
        [MOVE] = { size, own == pool ? unlimited : pool },
        [TRIM_AND_MOVE] = { size - 3, own == pool ? larger_pool : pool },
        [FAIL] = { too_much_for(pool), pool },
        [FAIL_TO_MOVE] = { too_much_for(larger_pool), larger_pool },
    };

    if (found || kind == STAY || (kind >= FAIL && calls[kind].to->limit == SIZE_MAX))
        return;
    change(hands, subject, calls[kind].size, calls[kind].to);
    expect_true_counts();
}

/* Whether the block stays out of a pool that it would overflow, if no allocator is named. */
static int is_kept_in_its_pool(void)
{
    unsigned char *grown =
        omp_realloc(subject->bytes, too_much_for(pool), omp_null_allocator, pool->handle);

    if (grown) {
        omp_free(grown, omp_null_allocator);
        pool->used -= subject->size;
        subject->bytes = NULL;
    }
    return !grown;
}

static void live_through(enum change first, enum change second, struct user *start)
{
    const int is_aligned = below(hands, 4) == 0 && magnitude > 256;

    if (!found)
        obtain_by(hands, subject, magnitude, start, is_aligned ? ALIGNED_ALLOC : ALLOC,
                  is_aligned ? 256 : 1);
    if (!subject->bytes || found)
        return;
    if (below(hands, 2))
        obtain_by(hands, neighbour, magnitude, start, ALLOC, 1);
    undergo(first);

    size_t largest = subject->size > magnitude ? subject->size : magnitude;
    undergo(second);
    largest = subject->size > largest ? subject->size : largest;

    if (subject->user == pool && null_handle_works && pool->limit < SIZE_MAX && !found) {
        EXPECT("realloc.null-allocator", is_kept_in_its_pool(),
               "a block outgrows its pool when no allocator is named");
    }
    if (found)
        return;

    struct user *last = subject->user;
    vacate(hands, subject);
    expect_true_counts();
    if (!found)
        obtain_by(hands, subject, largest, last, CALLOC, 1);
    for (struct slot *slot = subject; slot <= neighbour; slot++)
        if (slot->bytes)
            vacate(hands, slot);
}

/* Most lives end in the pool, where most can be observed. */
static struct user *start_for(enum change first)
{
    if (first == MOVE)
        return unlimited;
    return first == TRIM_AND_MOVE && below(hands, 2) ? larger_pool : pool;
}

static void live_every_life(void)
{
    const int has_pairs = magnitude <= COUNT(PAIRS_UP_TO, 1 << 20);

    obtain_by(hands, ballast, 2 * magnitude, pool, ALLOC, 1);
    if (magnitude <= COUNT(EACH_UP_TO, 32 << 20)) {
        /* This comes first, so that a pool which lets a block grow is not blamed on the handle. */
        live_through(FAIL, STAY, pool);
        for (enum change first = STAY; first < CHANGES; first++)
            for (enum change second = STAY; second < (has_pairs ? CHANGES : 1); second++)
                live_through(first, second, start_for(first));
        live_through(CREEP, HALVE, pool);
    } else {
        live_through(STAY, STAY, unlimited);
        if (magnitude < 8 << 20)
            live_through(FAIL, MOVE, unlimited);
    }
    free_blocks(hands, NULL);
}

/* The pool is filled until it lacks part of a growth that could otherwise be made in place. */
static void grow_at_the_brim(enum change first, size_t growth)
{
    if (!found && pool->limit < SIZE_MAX)
        obtain_by(hands, subject, magnitude, pool, ALLOC, 1);
    if (!subject->bytes || found)
        return;
    undergo(first);
    if (!found)
        obtain_by(hands, ballast, pool->limit - pool->used - growth / 2, pool, ALLOC, 1);
    if (ballast->bytes && !found)
        change(hands, subject, subject->size + growth, pool);
    free_blocks(hands, NULL);
}

static void prepare(enum source source, size_t size)
{
    const size_t pool_size = LARGE_POOL + 8 * size;

    magnitude = size;
    replace(pool, &(struct shape){ source, 1, pool_size, GIVES_NULL });
    replace(unlimited, &(struct shape){ source, 1, 0, GIVES_NULL });
    replace(larger_pool, &(struct shape){ source, 128, 2 * pool_size, GIVES_NULL });
}

static int is_nearly_empty(void)
{
    return !found && pool->limit < SIZE_MAX && serves(pool->limit - (16 << 10), pool->handle);
}

/* A runtime that gets this wrong for any block is left to a simpler case. */
static void try_the_null_handle(void)
{
    prepare(ORDINARY, 100);
    obtain_by(hands, subject, magnitude, pool, ALLOC, 1);
    null_handle_works = subject->bytes && pool->limit < SIZE_MAX && !found && is_kept_in_its_pool();
}

static void steps(void)
{
    size_t lossy = 0;

    assume(HAS_5_1, "the routines of OpenMP 5.1 are missing");
    seed();
    try_the_null_handle();
    for (size_t size = 41; size < COUNT(24 << 20, 300 << 20) && !found; size = size * 9 / 4 + 1) {
        prepare(ORDINARY, size);
        if (size < 4 << 20) {
            grow_at_the_brim(STAY, 1);
            grow_at_the_brim(TRIM, size / 8);
        }

        const int is_watched = lossy == 0 && size <= EACH_UP_TO && is_nearly_empty();
        live_every_life();
        if (is_watched && !is_nearly_empty())
            lossy = size;
    }
    for (enum source source = HIGH_BW; source <= PINNED_PAGES; source++) {
        for (size_t size = 200; size < COUNT(200000, 2 << 20) && !found; size *= 25) {
            prepare(source, size);
            live_every_life();
        }
    }
    report();
    if (lossy > 0) {
        prepare(ORDINARY, lossy);
        expect_steady_room(live_every_life, pool, room_of(pool));
    }
    end();
}
