/*
 * Habits of the kernel that a model easily misses, each as a check that holds on the real one too.
 * `habits NAME` needs 2-socket.txt with between 16 and 20 MiB on each HBW node. `habits` lists
 * them.
 */
#include "harness/shared/macros.h"

#include <errno.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <numaif.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HBW = 2, MASK_BITS = 129, FLAG_RELATIVE = 1 << 14 };

#define MOST_OF_NODE ((size_t)13 << 20)
#define FEW_PAGES ((size_t)512 << 10)
#define HALF (MOST_OF_NODE / 2)
#define HOLDS(condition) holds(condition, #condition)

static const unsigned long hbw_mask[2] = { 1 << HBW };

static void holds(bool condition, const char *text)
{
    if (condition)
        return;
    fprintf(stderr, "not true: %s\n", text);
    _exit(EXIT_FAILURE);
}

static char *map(int sharing)
{
    char *start = mmap(NULL, MOST_OF_NODE, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);

    HOLDS(start != MAP_FAILED);
    return start;
}

static char *bound(char *start, size_t size, int mode)
{
    HOLDS(mbind(start, size, mode, hbw_mask, MASK_BITS, 0) == 0);
    return start;
}

static char *written(char *start)
{
    return memset(start, 1, MOST_OF_NODE);
}

static char *filled(int sharing, int mode)
{
    return written(bound(map(sharing), MOST_OF_NODE, mode));
}

/* The node of the last page, after moving it to `target` if there is one. */
static int last_node(char *start, const int *target)
{
    void *page = start + MOST_OF_NODE - 1;
    int status = 0;

    HOLDS(move_pages(0, 1, &page, target, &status, 0) == 0);
    return status;
}

static int status_of(pid_t child)
{
    int status = -1;

    waitpid(child, &status, 0);
    return status;
}

static void run_on(size_t processor)
{
    cpu_set_t set;

    CPU_ZERO(&set);
    CPU_SET(processor, &set);
    HOLDS(sched_setaffinity(0, sizeof(set), &set) == 0);
}

static void shared_memory_lasts_while_any_of_it_is_mapped(void)
{
    char *shared = filled(MAP_SHARED, MPOL_BIND);
    char *other = bound(map(MAP_PRIVATE), MOST_OF_NODE, MPOL_PREFERRED);
    const size_t page = (size_t)getpagesize();

    munmap(shared + page, MOST_OF_NODE - page);
    HOLDS(last_node(written(other), NULL) == 0);
    munmap(shared, page);
    madvise(other, MOST_OF_NODE, MADV_DONTNEED);
    HOLDS(last_node(written(other), NULL) == HBW);
}

static void a_child_binds_shared_memory_for_its_parent(void)
{
    char *shared = map(MAP_SHARED);
    const pid_t child = fork();

    if (child == 0)
        _exit(bound(shared, MOST_OF_NODE, MPOL_BIND) == NULL);
    HOLDS(status_of(child) == 0);
    HOLDS(last_node(written(shared), NULL) == HBW);
}

static void pages_from_before_a_fork_stay_where_they_are(void)
{
    char *old = written(map(MAP_PRIVATE));
    const pid_t child = fork();

    if (child == 0)
        _exit(pause());
    HOLDS(set_mempolicy(MPOL_BIND, hbw_mask, MASK_BITS) == 0);
    HOLDS(last_node(old, &(int){ HBW }) == -EACCES);
    kill(child, SIGTERM);
    status_of(child);
    HOLDS(last_node(written(old), NULL) == 0);
}

static void a_child_that_never_ran_shares_nothing(void)
{
    enum { CHILDREN = 8 };
    char *block = filled(MAP_PRIVATE, MPOL_BIND);

    for (int i = 0; i < CHILDREN; i++) {
        const pid_t child = fork();

        if (child == 0)
            _exit(pause());
        HOLDS(child > 0 && kill(child, SIGKILL) == 0);
        status_of(child);
        HOLDS(last_node(written(block), NULL) == HBW);
    }
}

static void a_child_copies_pages_from_before_the_fork_by_its_policy(void)
{
    char *old = written(map(MAP_PRIVATE));
    const pid_t child = fork();

    if (child == 0)
        _exit(last_node(written(bound(old, MOST_OF_NODE, MPOL_BIND)), NULL) != HBW);
    HOLDS(status_of(child) == 0);
    HOLDS(last_node(old, NULL) == 0);
}

static void a_failed_fork_shares_nothing(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EAGAIN),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    char *first = filled(MAP_PRIVATE, MPOL_BIND);

    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ COUNT_OF(rules), rules });
    HOLDS(fork() == -1 && errno == EAGAIN);
    munmap(first, MOST_OF_NODE);
    HOLDS(last_node(filled(MAP_PRIVATE, MPOL_BIND), NULL) == HBW);
}

static void a_mapping_with_two_policies_cannot_grow(void)
{
    char *start = bound(map(MAP_PRIVATE), HALF, MPOL_BIND);

    HOLDS(mremap(start, MOST_OF_NODE, 2 * MOST_OF_NODE, MREMAP_MAYMOVE) == MAP_FAILED);
    HOLDS(errno == EFAULT);
    start = mremap(start, HALF, MOST_OF_NODE, MREMAP_MAYMOVE);
    HOLDS(start != MAP_FAILED && last_node(written(start), NULL) == HBW);
}

static void advice_reaches_past_a_hole(void)
{
    char *start = filled(MAP_PRIVATE, MPOL_BIND);

    munmap(start + HALF, (size_t)getpagesize());
    HOLDS(madvise(start, MOST_OF_NODE, MADV_DONTNEED) == -1 && errno == ENOMEM);
    HOLDS(last_node(start, NULL) < 0);
}

static void offered_pages_go_only_to_prevent_a_kill(void)
{
    char *offered = filled(MAP_PRIVATE, MPOL_BIND);

    HOLDS(madvise(offered, MOST_OF_NODE, MADV_FREE) == 0 && last_node(offered, NULL) == HBW);
    HOLDS(last_node(filled(MAP_PRIVATE, MPOL_BIND), NULL) == HBW);
}

static void offered_pages_that_are_written_again_stay(void)
{
    const pid_t child = fork();

    if (child == 0) {
        char *offered = filled(MAP_PRIVATE, MPOL_BIND);

        madvise(offered, MOST_OF_NODE, MADV_FREE);
        written(offered);
        _exit(last_node(filled(MAP_PRIVATE, MPOL_BIND), NULL));
    }
    HOLDS(WTERMSIG(status_of(child)) == SIGKILL);
}

static void asking_for_a_node_reads_the_page_in(void)
{
    char *shared = bound(map(MAP_SHARED), MOST_OF_NODE, MPOL_BIND);
    int node = -1;

    HOLDS(get_mempolicy(&node, NULL, 0, shared, MPOL_F_NODE | MPOL_F_ADDR) == 0 && node == HBW);
}

static void a_relative_mask_folds_round_the_nodes(void)
{
    const unsigned long far[2] = { 0, 1 << HBW };

    HOLDS(set_mempolicy(MPOL_BIND | FLAG_RELATIVE, far, MASK_BITS) == 0);
    HOLDS(last_node(written(map(MAP_PRIVATE)), NULL) == HBW);
}

static void drop_privileges(void)
{
    struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };

    HOLDS(syscall(SYS_capset, &header, none) == 0);
}

static void to_move_all_takes_a_capability(void)
{
    drop_privileges();
    HOLDS(move_pages(0, 0, NULL, NULL, NULL, MPOL_MF_MOVE_ALL) == -1 && errno == EPERM);
}

static void pages_stay_behind_when_a_thread_moves(void)
{
    char *old = written(map(MAP_PRIVATE));

    run_on(1);
    HOLDS(last_node(old, NULL) == 0 && last_node(written(map(MAP_PRIVATE)), NULL) == 1);
}

static void *spawn_when_bound(void *unused)
{
    char *const argv[] = { (char[]){ "habits" }, (char[]){ "is" }, (char[]){ "bound" }, NULL };
    pid_t child = 0;

    HOLDS(set_mempolicy(MPOL_BIND, hbw_mask, MASK_BITS) == 0);
    HOLDS(posix_spawn(&child, "/proc/self/exe", NULL, NULL, argv, environ) == 0);
    HOLDS(status_of(child) == 0);
    return unused;
}

static void a_new_image_inherits_from_the_thread_that_starts_it(void)
{
    pthread_t thread;

    HOLDS(pthread_create(&thread, NULL, spawn_when_bound, NULL) == 0);
    pthread_join(thread, NULL);
}

static size_t pages_on(char *start, size_t size, int node)
{
    size_t count = 0;

    for (size_t at = 0; at < size; at += (size_t)getpagesize()) {
        int status = -1;

        move_pages(0, 1, (void *[]){ start + at }, NULL, &status, 0);
        count += status == node;
    }
    return count;
}

static void offered_pages_make_room_for_a_move(void)
{
    char *old = written(map(MAP_PRIVATE));

    HOLDS(madvise(filled(MAP_PRIVATE, MPOL_BIND), MOST_OF_NODE, MADV_FREE) == 0);
    HOLDS(mbind(old, MOST_OF_NODE, MPOL_BIND, hbw_mask, MASK_BITS, MPOL_MF_MOVE | MPOL_MF_STRICT) ==
          0);
}

static void no_more_offered_pages_go_than_are_needed(void)
{
    char *offered = filled(MAP_PRIVATE, MPOL_BIND);

    HOLDS(madvise(offered, MOST_OF_NODE, MADV_FREE) == 0);
    memset(bound(map(MAP_PRIVATE), MOST_OF_NODE, MPOL_BIND), 1, MOST_OF_NODE / 4 * 3);
    HOLDS(pages_on(offered, MOST_OF_NODE, HBW) > 0);
}

static void removed_pages_come_back_through_another_mapping(void)
{
    const int file = memfd_create("habit", 0);
    char *first = mmap(NULL, MOST_OF_NODE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    char *second = mmap(NULL, MOST_OF_NODE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);

    HOLDS(ftruncate(file, MOST_OF_NODE) == 0 && last_node(written(first), NULL) == 0);
    HOLDS(set_mempolicy(MPOL_PREFERRED, hbw_mask, MASK_BITS) == 0);
    HOLDS(madvise(second, MOST_OF_NODE, MADV_REMOVE) == 0);
    written(first);
    HOLDS(set_mempolicy(MPOL_DEFAULT, NULL, 0) == 0 && pages_on(first, MOST_OF_NODE, 0) == 0);
}

static void a_copy_outlasts_the_child_that_caused_it(void)
{
    char *old = bound(written(map(MAP_PRIVATE)), MOST_OF_NODE, MPOL_BIND);
    const pid_t child = fork();

    if (child == 0)
        _exit(pause());
    /* One page could not be told from the stray faults of the child. */
    memset(old + MOST_OF_NODE - FEW_PAGES, 2, FEW_PAGES);
    kill(child, SIGKILL);
    status_of(child);
    HOLDS(last_node(old, NULL) == HBW);
}

static void a_process_that_hides_its_memory_keeps_its_pages(void)
{
    int ends[2];
    char byte = 0;

    drop_privileges();
    HOLDS(pipe(ends) == 0);

    const pid_t child = fork();
    if (child == 0)
        _exit(prctl(PR_SET_DUMPABLE, 0) != 0 || write(ends[1], "", 1) != 1 || pause());
    HOLDS(read(ends[0], &byte, 1) == 1);

    const bool is_refused =
        migrate_pages(child, MASK_BITS, hbw_mask, hbw_mask) == -1 && errno == EPERM;
    kill(child, SIGKILL);
    status_of(child);
    HOLDS(is_refused);
}

static void a_loop_fills_a_node_in_its_own_order(void)
{
    enum { STRIP = 1 << 16, ROOM = 4 * STRIP };
    char *block = map(MAP_PRIVATE);
    char *ballast = filled(MAP_PRIVATE, MPOL_BIND);

    memset(block + ROOM + STRIP, 1, STRIP);
    HOLDS(last_node(filled(MAP_PRIVATE, MPOL_PREFERRED), NULL) == 0);
    bound(block, MOST_OF_NODE, MPOL_PREFERRED);
    madvise(ballast, ROOM, MADV_DONTNEED);
    memset(block, 1, 3 * ROOM);
    HOLDS(pages_on(block, ROOM, HBW) > pages_on(block + ROOM, 2 * ROOM, HBW));
}

static void a_new_mapping_has_nothing_of_an_earlier_one(void)
{
    const int segment = shmget(IPC_PRIVATE, MOST_OF_NODE, 0600);
    char *earlier = shmat(segment, NULL, 0);

    HOLDS(shmctl(segment, IPC_RMID, NULL) == 0);
    HOLDS(last_node(written(bound(earlier, MOST_OF_NODE, MPOL_BIND)), NULL) == HBW);
    HOLDS(shmdt(earlier) == 0 && map(MAP_PRIVATE) == earlier);
    HOLDS(last_node(written(earlier), NULL) == 0);
}

#define HABIT(function)                      \
    {                                        \
        .name = #function, .check = function \
    }

static const struct {
    const char *name;
    void (*check)(void);
} habits[] = {
    HABIT(shared_memory_lasts_while_any_of_it_is_mapped),
    HABIT(a_child_binds_shared_memory_for_its_parent),
    HABIT(pages_from_before_a_fork_stay_where_they_are),
    HABIT(a_child_that_never_ran_shares_nothing),
    HABIT(a_child_copies_pages_from_before_the_fork_by_its_policy),
    HABIT(a_failed_fork_shares_nothing),
    HABIT(a_mapping_with_two_policies_cannot_grow),
    HABIT(advice_reaches_past_a_hole),
    HABIT(offered_pages_go_only_to_prevent_a_kill),
    HABIT(offered_pages_that_are_written_again_stay),
    HABIT(asking_for_a_node_reads_the_page_in),
    HABIT(a_relative_mask_folds_round_the_nodes),
    HABIT(to_move_all_takes_a_capability),
    HABIT(pages_stay_behind_when_a_thread_moves),
    HABIT(a_new_image_inherits_from_the_thread_that_starts_it),
    HABIT(offered_pages_make_room_for_a_move),
    HABIT(no_more_offered_pages_go_than_are_needed),
    HABIT(removed_pages_come_back_through_another_mapping),
    HABIT(a_copy_outlasts_the_child_that_caused_it),
    HABIT(a_process_that_hides_its_memory_keeps_its_pages),
    HABIT(a_loop_fills_a_node_in_its_own_order),
    HABIT(a_new_mapping_has_nothing_of_an_earlier_one),
};

int main(int argc, char **argv)
{
    if (argc > 2) /* It was spawned. */
        return last_node(written(map(MAP_PRIVATE)), NULL) != HBW;
    run_on(0);
    for (size_t i = 0; i < COUNT_OF(habits); i++) {
        if (argc == 1) {
            puts(habits[i].name);
        } else if (strcmp(argv[1], habits[i].name) == 0) {
            habits[i].check();
            return 0;
        }
    }
    return argc > 1;
}
