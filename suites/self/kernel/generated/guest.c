/* What only the real kernel needs. */
#include "suites/self/kernel/generated/generated.h"

#include <inttypes.h>
#include <numaif.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PROGRAMS_PER_MEASUREMENT = 10, BALLAST_PAGES_MAX = 8 * CAPACITY_PAGES, STRIDE = 8 };

/* Pages that are held on a node so that it has just the room that the model's has. */
struct ballast {
    char *start;
    size_t pages;
};

static struct ballast make_ballast(unsigned node)
{
    const size_t bytes = (size_t)BALLAST_PAGES_MAX * PAGE_BYTES;
    const unsigned long mask = 1UL << node;
    char *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    require(start != MAP_FAILED &&
                syscall(SYS_mbind, start, bytes, (long)MPOL_PREFERRED, &mask, 65L, 0L) == 0,
            "map the ballast");
    return (struct ballast){ start, 0 };
}

static bool is_on(const char *page, unsigned node)
{
    int found = -1;

    syscall(SYS_get_mempolicy, &found, NULL, 0L, page, (long)(MPOL_F_NODE | MPOL_F_ADDR));
    return found == (int)node;
}

/* The kernel keeps a changing part of a node for itself, so the node is filled to find its end. */
static void measure_room(struct ballast *ballast, unsigned socket)
{
    const unsigned node = program.sockets + socket;

    do {
        require(ballast->pages + STRIDE <= BALLAST_PAGES_MAX, "fill so large a node");
        for (size_t i = 0; i < STRIDE; i++)
            ballast->start[ballast->pages++ * PAGE_BYTES] = 1;
    } while (is_on(ballast->start + (ballast->pages - 1) * PAGE_BYTES, node));
    require(ballast->pages >= CAPACITY_PAGES + STRIDE, "find room enough on a node");
    program.reserves[socket] = free_pages_of(node);
    ballast->pages -= CAPACITY_PAGES + STRIDE;
    madvise(ballast->start + ballast->pages * PAGE_BYTES,
            (size_t)(CAPACITY_PAGES + STRIDE) * PAGE_BYTES, MADV_DONTNEED);
}

void guest_play(uint64_t first_seed, uint64_t count)
{
    struct ballast ballasts[SOCKETS_MAX];

    program.is_real = true;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    for (unsigned socket = 0; socket < program.sockets; socket++)
        ballasts[socket] = make_ballast(program.sockets + socket);
    for (uint64_t i = 0; i < count; i++) {
        int status = 0;

        for (unsigned socket = 0; i % PROGRAMS_PER_MEASUREMENT == 0 && socket < program.sockets;
             socket++)
            measure_room(&ballasts[socket], socket);
        dprintf(STDOUT_FILENO, "program %" PRIu64 "\n", first_seed + i);

        const struct program next = program_of_seed(first_seed + i);
        waitpid(spawn_image(&next), &status, 0);
        while (wait(NULL) > 0)
            continue;
        say_ending(next.name, status);
    }
}

/* It has no thread-local storage of its own, but neither call fails. */
static int idle(void *is_ready)
{
    syscall(SYS_set_mempolicy, (long)MPOL_DEFAULT, NULL, 0L);
    *(_Atomic bool *)is_ready = true;
    return (int)syscall(SYS_ppoll, NULL, 0L, NULL, NULL, 0L);
}

/*
 * The kernel spares a process whose threads are all bound to other nodes than the full one, even if
 * it is the writer, and kills bystanders instead. One thread without a policy prevents that. The C
 * library is not told of it, so that the heap is the same as in the emulation.
 */
void guest_stay_killable(void)
{
    static _Alignas(16) char stack[4 * PAGE_BYTES];
    static _Atomic bool is_ready;

    is_ready = !program.is_real;
    require(is_ready || clone(idle, stack + sizeof(stack),
                              CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD,
                              &is_ready) > 0,
            "start a thread");
    while (!is_ready)
        sched_yield();
}
