#include "../common.h"
#include "../table/types.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/*
 * A form runs one construct that gives v, of n elements, to the allocate clause. It records the
 * addresses of up to two copies in at[0] and at[1], and that of the original in at[4]. The other
 * three stay 0 if the values are right.
 */
typedef void form_t(omp_allocator_handle_t pool, int n, uintptr_t *at);

enum { VALUES, ALLOCATOR, JOINT_ALLOCATOR, ALIGNMENT, RELEASE, ABORT };
enum { LARGE_POOL = 16 << 20, CARRIED_ON = 42 };

/* Returns whether the copies have that alignment. The stack is at another depth in each round. */
static int run(form_t *form, omp_allocator_handle_t pool, size_t alignment, int round)
{
    uintptr_t at[6] = { 0 };
    volatile char depth[80];

    depth[0] = 0;
    if (round > 0)
        return run(form, pool, alignment, round - 1) + depth[0];
    form(pool, 25, at);
    if ((at[0] == 0 && at[1] == 0) || at[2] != 0 || at[3] != 0 || at[5] != 0) {
        printf("about: values\n");
        expect(0, "the variable and its copies have their values", "a value is wrong");
    }
    require(at[0] != at[4] && at[1] != at[4], "the original serves as the copy");
    return at[0] % alignment == 0 && at[1] % alignment == 0;
}

static int is_always_aligned(form_t *form, omp_allocator_handle_t pool, size_t alignment)
{
    for (int round = 0; round < 4; round++) {
        shift_heap(pool, (size_t)round);
        /* Or each thread would get the block of the round before, and any luck with it. */
#pragma omp parallel num_threads(2)
        is_aligned(omp_alloc(sizeof(int), pool), 1);
        if (!run(form, pool, alignment, round))
            return 0;
    }
    return 1;
}

/* Returns the wait status of a process in which no copy fits. */
static int status_without_room(form_t *form)
{
    int status = 0;
    const pid_t child = fork();

    if (child == 0) {
        omp_alloctrait_t traits[] = { { omp_atk_pool_size, 1 },
                                      { omp_atk_fallback, omp_atv_null_fb } };
        const omp_allocator_handle_t pool = omp_init_allocator(omp_default_mem_space, 2, traits);
        uintptr_t at[6] = { 0 };

        require(pool != omp_null_allocator && !fits(4, pool), "a pool of one byte does not work");
        form(pool, 25, at);
        require(at[0] != at[4] && at[1] != at[4], "the original serves as the copy");
        _exit(CARRIED_ON);
    }
    require(child > 0 && waitpid(child, &status, 0) == child, "cannot start a process");
    if (WIFEXITED(status) && (WEXITSTATUS(status) == 77 || WEXITSTATUS(status) == 127))
        exit(WEXITSTATUS(status));
    return status;
}

static int carried_on(int status)
{
    return WIFEXITED(status) && WEXITSTATUS(status) == CARRIED_ON;
}

static void judge_abort(form_t *form)
{
    const int status = status_without_room(form);

    expect(!carried_on(status),
           "the program ends when a null_fb allocator has no room for a private copy",
           "it carried on into the variable's scope");
    require(run(form, make_allocator(4096, LARGE_POOL), 4096, 0) ||
                !(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV),
            "the copy is not known to come from the allocator");
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV) {
        printf("note: the program ended, but by SIGSEGV\n");
        exit(77);
    }
}

static size_t room_in(omp_allocator_handle_t pool)
{
    size_t room = 0;

    for (size_t step = LARGE_POOL / 2; step > 0; step /= 2)
        if (fits(room + step, pool))
            room += step;
    return room;
}

/* A runtime may keep some room for itself, so only a loss that goes on counts. */
static void judge_release(form_t *form)
{
    const omp_allocator_handle_t pool = make_allocator(4096, LARGE_POOL);

    require(run(form, pool, 4096, 0) && run(form, pool, 4096, 1),
            "the copy is not known to come from the allocator");
    for (int rounds = 2; rounds <= 128; rounds *= 8) {
        const size_t room = room_in(pool);

        require(room > LARGE_POOL / 4, "the pool is too small");
        for (int i = 0; i < rounds; i++)
            run(form, pool, 1, 0);
        if (fits(room, pool))
            return;
    }
    expect(0, "the pool has its room back when the construct ends", "it is still taken");
}

#ifdef __cplusplus
extern "C" void judge(form_t *form, int aspect);
#endif

void judge(form_t *form, int aspect)
{
    if (aspect == VALUES) {
        is_always_aligned(form, make_allocator(4096, LARGE_POOL), 1);
    } else if (aspect == ALIGNMENT) {
        expect(is_always_aligned(form, make_allocator(1, LARGE_POOL), 512),
               "a private copy has the alignment of 512 that was asked for", "it is less aligned");
    } else if (aspect == RELEASE) {
        judge_release(form);
    } else if (aspect == ABORT) {
        judge_abort(form);
    } else {
        /* Copies that share a block need not each be aligned, but the block needs room. */
        const int needs_room = aspect == JOINT_ALLOCATOR && !carried_on(status_without_room(form));
        const int aligned = is_always_aligned(form, make_allocator(4096, LARGE_POOL), 4096);

        expect(aligned || needs_room,
               "a private copy comes from the allocator, whose alignment is 4096",
               "it comes from elsewhere");
    }
}
