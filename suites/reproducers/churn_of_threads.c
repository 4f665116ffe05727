#include "mixed_use.h"
#include "probes.h"
#include "steady_state.h"

#include <pthread.h>

enum { RUN = 40 };

struct errand {
    unsigned favoured;
    size_t calls; /* With none, the thread only frees. */
};

static void *run_errand(void *argument)
{
    const struct errand *errand = argument;

    if (errand->calls > 0)
        play(&hands[0], errand->favoured, errand->calls);
    else
        free_blocks(&hands[0], NULL);
    return NULL;
}

static void run_thread(void *(*body)(void *), void *argument)
{
    pthread_t thread;

    assume(pthread_create(&thread, NULL, body, argument) == 0, "no thread can be started");
    pthread_join(thread, NULL);
}

static void on_new_thread(struct errand errand)
{
    run_thread(run_errand, &errand);
}

static size_t run_of(size_t size)
{
    return size < 20000 ? COUNT(RUN, RUN) : COUNT(6, RUN);
}

/* It ends with a cache that is full of one class, and leaves a few live blocks among those. */
static void *fill_the_cache(void *size)
{
    obtain_run(&hands[0], *(size_t *)size, run_of(*(size_t *)size), &users[0]);
    for (size_t i = 0; i < RUN; i++)
        if (i % 16 != 5 && hands[0].slots[i].bytes)
            vacate(&hands[0], &hands[0].slots[i]);
    return NULL;
}

/* It frees the blocks of another thread and then its own, and so ends with every class cached. */
static void *use_every_class(void *unused)
{
    free_every_class();
    obtain_every_class();
    free_every_class();
    return unused;
}

static void round_of_calls(void)
{
    on_new_thread((struct errand){ 11, 120 });
    play(&hands[0], 6, 60);
    on_new_thread((struct errand){ 6, 200 });
    on_new_thread((struct errand){ 0, 0 });
    obtain_every_class();
    run_thread(use_every_class, NULL);
}

static void *stay_idle(void *unused)
{
    return unused;
}

static void round_without_calls(void)
{
    for (size_t i = 0; i < 4; i++)
        run_thread(stay_idle, NULL);
}

/* Each thread inherits the blocks, and perhaps the caches, of those that have ended. */
static void steps(void)
{
    static const unsigned magnitudes[] = { 5, 9, 12, 7, 15, 4, 10 };

    begin();
    for (size_t size = 16; size < 300000; size = next_class(size)) {
        run_thread(fill_the_cache, &size);
        run_thread(fill_the_cache, &size);
        obtain_run(&hands[0], size, size < 20000 ? COUNT(2 * RUN, SLOTS) : 2 * run_of(size),
                   &users[0]);
        free_blocks(&hands[0], NULL);
    }
    for (size_t turn = 0; turn < COUNT(28, 280); turn++) {
        const unsigned favoured = magnitudes[turn / 4 % 7];
        const size_t calls = COUNT(favoured > 10 ? 100 : 600, 4000);

        if (turn % 4 == 2)
            play(&hands[0], favoured, calls);
        else
            on_new_thread((struct errand){ favoured, turn % 8 == 7 ? 0 : calls });
        if (turn % 3 == 2)
            renew_one();
    }
    end();
    expect_steady_state(round_of_calls, round_without_calls);
}
