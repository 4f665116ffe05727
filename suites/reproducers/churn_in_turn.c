#include "mixed_use.h"
#include "probes.h"
#include "steady_state.h"

static const unsigned magnitudes[] = { 5, 9, 12, 7, 15, 4, 10 };

/* The threads take turns with the same blocks. Now and then one frees all that the others hold. */
static void play_in_turn(unsigned thread)
{
    for (size_t turn = 0; turn < COUNT(21, 210); turn++) {
        const unsigned favoured = magnitudes[turn / HANDS % 7];

        if (turn % HANDS == thread) {
            if (turn % 4 == 3)
                free_blocks(&hands[0], NULL);
            play(&hands[0], favoured, COUNT(favoured > 10 ? 150 : 1200, 4000));
            if (turn % 2 == 1)
                renew_one();
        }
        team_barrier();
    }
}

/* One thread only obtains runs of equal blocks, and another only frees them. */
static void hand_over_in_bulk(unsigned thread)
{
    for (size_t size = 16; size < 300000; size = next_class(size)) {
        const size_t count = size == 48 ? SLOTS : size < 1024 ? 150 : size < 20000 ? 40 : 6;

        for (size_t user = 0; user < 2; user++) {
            if (thread == 1)
                obtain_run(&hands[0], size, COUNT(count, size < 20000 ? SLOTS : 40), &users[user]);
            team_barrier();
            if (thread == 2)
                free_blocks(&hands[0], NULL);
            team_barrier();
        }
    }
}

static void pass_on(unsigned thread)
{
    for (unsigned turn = 0; turn < HANDS; turn++) {
        if (turn == thread && turn < HANDS - 1)
            play(&hands[0], turn == 0 ? 11 : 6, 200);
        else if (turn == thread)
            free_blocks(&hands[0], NULL);
        if (turn == thread && turn > 0)
            (turn == 1 ? obtain_every_class : free_every_class)();
        team_barrier();
    }
}

static void round_of_calls(void)
{
    with_team(HANDS, pass_on);
}

static void steps(void)
{
    begin();
    with_team(HANDS, hand_over_in_bulk);
    with_team(HANDS, play_in_turn);
    end();
    expect_steady_state(round_of_calls, NULL);
}
