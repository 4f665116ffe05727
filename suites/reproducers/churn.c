#include "mixed_use.h"
#include "probes.h"
#include "steady_state.h"

/* A block with a mapping of its own has a tail to lose. */
static void shrink_and_grow(struct slot *slot)
{
    if (found || !HAS_5_1)
        return;
    obtain_by(&hands[0], slot, 1300000, lasting, ALLOC, 1);
    if (slot->bytes && !found) {
        change(&hands[0], slot, 300000, lasting);
        change(&hands[0], slot, 2200000, lasting);
        vacate(&hands[0], slot);
    }
}

static void round_of_calls(void)
{
    play(&hands[0], 6, 300);
    play(&hands[0], 12, 100);
    play(&hands[0], 16, 30);
    free_blocks(&hands[0], NULL);
    shrink_and_grow(&hands[0].slots[0]);
    obtain_every_class();
    free_every_class();
}

static void steps(void)
{
    static const unsigned magnitudes[] = { 4, 11, 6, 15, 8, 13, 5, 20, 10, 7, 17, 9, 12, 14, 18 };

    begin();
    for (size_t phase = 0; phase < COUNT(15, 150); phase++) {
        const unsigned favoured = magnitudes[phase % 15];

        play(&hands[0], favoured, COUNT(favoured > 17 ? 250 : favoured > 13 ? 1000 : 4000, 4000));
        renew_one();
    }
    end();
    expect_steady_state(round_of_calls, NULL);
}
