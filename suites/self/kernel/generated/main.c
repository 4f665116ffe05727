/*
 *     generated SOCKETS SEED           runs one program
 *     generated SOCKETS SEED COUNT     in a guest: runs so many, each on nodes with the same room
 *     generated STATE                  goes on after exec
 */
#include "suites/self/kernel/generated/generated.h"

#include <errno.h>
#include <linux/capability.h>
#include <malloc.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { STATIC_PAGES = CAPACITY_PAGES / 2, FEWEST_STEPS = 10, MOST_STEPS = 40, FIRST_STEPS = 3 };

/* How deep the loader and the constructors may have written before main. */
enum { START_UP_PAGES = 32 };

enum { LARGER_THAN_GAPS = 100000 }; /* And too small to get a mapping of its own. */
enum { FIRST_BLOCK_BYTES = 624 };   /* What glibc takes of a new heap for itself. */

struct program program = { .name = "p" };

static const struct {
    void (*take)(void);
    size_t weight;
} steps[] = {
    { step_map, 8 },        { step_unmap, 4 },        { step_remap, 5 },      { step_advise, 5 },
    { step_allocate, 7 },   { step_small_blocks, 2 }, { step_write, 14 },     { step_read, 3 },
    { step_set_policy, 8 }, { step_bind, 14 },        { step_get_policy, 5 }, { step_get_nodes, 2 },
    { step_move, 4 },       { step_migrate, 2 },      { step_count, 4 },      { step_pin, 3 },
    { step_thread, 3 },     { step_team, 1 },         { step_fork, 4 },       { step_exec, 1 },
    { step_spawn, 1 },
};

void take_steps(unsigned count)
{
    size_t total = 0;

    for (size_t i = 0; i < COUNT_OF(steps); i++)
        total += steps[i].weight;
    for (; count > 0; count--) {
        size_t step = 0;

        for (size_t lot = below(total); lot >= steps[step].weight; step++)
            lot -= steps[step].weight;
        program.steps_left -= program.steps_left > 0;
        steps[step].take();
        end_line();
    }
}

struct image {
    char state[2 * sizeof(struct program) + 1];
    char *argv[3];
};

static void describe_image(struct image *image, const struct program *next)
{
    static char self[] = "/proc/self/exe";

    for (size_t i = 0; i < sizeof(*next); i++)
        snprintf(image->state + 2 * i, 3, "%02x", ((const unsigned char *)next)[i]);
    memcpy(image->argv, (char *[]){ self, image->state, NULL }, sizeof(image->argv));
}

void start_image(const struct program *next)
{
    struct image image;

    describe_image(&image, next);
    execv(image.argv[0], image.argv);
    require(false, "exec");
}

pid_t spawn_image(const struct program *next)
{
    struct image image;
    pid_t pid = 0;

    describe_image(&image, next);
    errno = posix_spawn(&pid, image.argv[0], NULL, NULL, image.argv, environ);
    require(errno == 0, "spawn");
    return pid;
}

/* Root and a user then get the same answers, and the C library's pages stay where they are. */
static void drop_privileges(void)
{
    struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };

    require(syscall(SYS_capset, &header, none) == 0, "drop privileges");
}

/*
 * The libraries that ompact preloads leave gaps and written pages in the heap. A small block in a
 * gap would let free shrink the heap where the same block in the guest prevents that. So the heap
 * goes on in fresh pages, as it begins in the guest.
 */
static void close_gaps_in_heap(void)
{
    static void *volatile block;
    const uintptr_t top = (uintptr_t)(block = malloc(LARGER_THAN_GAPS));

    free(block);
    do
        block = malloc(1);
    while (block != NULL && (uintptr_t)block < top);
    malloc_trim(0);
    block = malloc((uintptr_t)sbrk(0) - (uintptr_t)block + FIRST_BLOCK_BYTES);
}

static void run_image(void)
{
    static _Alignas(PAGE_BYTES) char statics[STATIC_PAGES * PAGE_BYTES];
    _Alignas(PAGE_BYTES) char stack[(STACK_PAGES + START_UP_PAGES) * PAGE_BYTES];

    drop_privileges();
    guest_stay_killable();
    if (!program.is_real)
        close_gaps_in_heap();
    area_open(&areas[0], AREA_STATIC, statics, STATIC_PAGES);
    area_open(&areas[1], AREA_STACK, stack, STACK_PAGES);
    for (unsigned i = 0; i < FIRST_STEPS; i++) {
        (one_in(3) ? step_allocate : step_map)();
        end_line();
    }
    take_steps(program.steps_left);
    step_count();
    end_line();
    end_waiting_child();
    exit(0);
}

struct program program_of_seed(uint64_t seed)
{
    struct program fresh = program;

    fresh.random.state = random_mix(seed);
    fresh.steps_left =
        FEWEST_STEPS + (unsigned)random_below(&fresh.random, MOST_STEPS - FEWEST_STEPS + 1);
    return fresh;
}

int main(int argc, char **argv)
{
    if (argc == 2 && strlen(argv[1]) == 2 * sizeof(program)) {
        for (size_t i = 0; i < sizeof(program); i++)
            ((unsigned char *)&program)[i] = (unsigned char)strtoul(
                (char[]){ argv[1][2 * i], argv[1][2 * i + 1], '\0' }, NULL, 16);
        run_image();
    }
    errno = EINVAL;
    program.sockets = argc > 2 ? (unsigned)strtoul(argv[1], NULL, 10) : 0;
    require(program.sockets >= 1 && program.sockets <= SOCKETS_MAX, "read its arguments");
    pin_to(0);
    if (argc == 3) {
        program = program_of_seed(strtoull(argv[2], NULL, 10));
        run_image();
    }
    guest_play(strtoull(argv[2], NULL, 10), strtoull(argv[3], NULL, 10));
    return 0;
}
