/* This test is racy: with few processors, a broken runtime may pass it now and then. */
#include "mixed_use.h"

enum { OWN_ALLOCATORS = 100, BURST = 150 };

/* A table of handles may grow while the other threads look theirs up. */
static void create_and_destroy(void)
{
    omp_allocator_handle_t handles[OWN_ALLOCATORS];

    for (size_t i = 0; i < OWN_ALLOCATORS; i++)
        handles[i] = create((struct shape){ ORDINARY, 64, 0, GIVES_NULL }, omp_null_allocator);
    for (size_t i = 0; i < OWN_ALLOCATORS; i++)
        if (handles[i] != omp_null_allocator)
            omp_destroy_allocator(handles[i]);
}

/* Each thread gets the blocks of its neighbour, and frees them while that one asks for more. */
static void trade(unsigned thread)
{
    static const unsigned magnitudes[] = { 5, 5, 12, 12, 8, 8, 16, 4 };

    for (size_t round = 0; round < RACE_ROUNDS(COUNT(8, 80)); round++) {
        struct hand *hand = &hands[(thread + round) % HANDS];
        const unsigned favoured = magnitudes[round % 8];

        if (round % 8 == 1 && thread > 0)
            create_and_destroy();
        if (round % 2 == 1 && thread != round % HANDS)
            free_blocks(hand, NULL);
        play(hand, favoured, COUNT(favoured > 10 ? 200 : 900, 2000));
        team_barrier();
    }
}

/* All want more of one size than their caches hold, and so meet at the same shared lists. */
static void crowd(unsigned thread)
{
    static const size_t sizes[] = { 64, 3000, 64, 400 };
    volatile size_t *blocks[BURST];

    for (size_t round = 0; round < RACE_ROUNDS(COUNT(80, 800)) && !found; round++) {
        const size_t size = sizes[round / 20 % 4];

        for (size_t i = 0; i < BURST; i++) {
            blocks[i] = omp_alloc(size, omp_default_mem_alloc);
            if (blocks[i])
                blocks[i][0] = blocks[i][1] = i * HANDS + thread;
        }
        for (size_t i = 0; i < BURST; i++)
            EXPECT(NULL,
                   !blocks[i] ||
                       (blocks[i][0] == i * HANDS + thread && blocks[i][1] == blocks[i][0]),
                   "a live block has lost its contents");
        for (size_t i = 0; i < BURST && !found; i++)
            if (blocks[i])
                omp_free((void *)blocks[i], omp_default_mem_alloc);
    }
}

static void steps(void)
{
    begin();
    with_racing_team(HANDS, trade);
    with_racing_team(HANDS, crowd);
    end();
}
