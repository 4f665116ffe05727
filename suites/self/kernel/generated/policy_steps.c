/* Steps that set policies, ask about them, and move pages. Some of their arguments are wrong. */
#include "suites/self/kernel/generated/generated.h"

#include <errno.h>
#include <limits.h>
#include <numaif.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Older headers lack these. */
enum { MODE_LOCAL = 4, MODE_PREFERRED_MANY, FIRST_UNKNOWN_MODE };
enum { FLAG_BALANCING = 1 << 13, FLAG_RELATIVE = 1 << 14, FLAG_STATIC = 1 << 15 };
enum { UNKNOWN_FLAG = 1 << 6, MASK_WORDS = 20, PAGES_PER_CALL = 256, UNWRITTEN = INT_MIN };

#define BAD_POINTER ((void *)PAGE_BYTES)

struct mask {
    unsigned long words[MASK_WORDS];
    void *pointer;
    unsigned long limit;
};

static unsigned choose_hbw_node(void)
{
    return program.sockets + (unsigned)below(program.sockets);
}

/* Now and then with a node that does not exist. */
static unsigned long choose_nodes(void)
{
    const unsigned long ordinary = (1UL << program.sockets) - 1;

    if (one_in(3))
        return below(1UL << (2 * program.sockets + one_in(4)));
    return one_in(3) ? ordinary << program.sockets : 1UL << choose_hbw_node();
}

static void choose_mask(struct mask *mask, unsigned long nodes)
{
    static const unsigned long odd_limits[] = { 0, 1, 2, 3, 4, 5, 64, 129, 1025, 1200, 40000 };
    static const unsigned far_nodes[] = { 63, 101, 1023, 1100 };

    *mask = (struct mask){ .words = { nodes }, .pointer = mask->words, .limit = 65 };
    say(" nodes %#lx", nodes);
    if (one_in(8))
        say(" below %lu", mask->limit = ONE_OF(odd_limits));
    if (one_in(20)) {
        const unsigned node = ONE_OF(far_nodes);

        mask->words[node / 64] |= 1UL << node % 64;
        mask->limit = 1200;
        say(" and %u", node);
    }
    if (one_in(30)) {
        mask->pointer = one_in(2) ? NULL : BAD_POINTER;
        say(" at %p", mask->pointer);
    }
}

static int choose_policy(struct mask *mask)
{
    static const int modes[] = { MPOL_DEFAULT,        MPOL_PREFERRED,     MPOL_PREFERRED,
                                 MPOL_BIND,           MPOL_BIND,          MPOL_BIND,
                                 MPOL_INTERLEAVE,     MPOL_INTERLEAVE,    MODE_LOCAL,
                                 MODE_PREFERRED_MANY, MODE_PREFERRED_MANY };
    static const int flags[] = { FLAG_STATIC, FLAG_RELATIVE, FLAG_BALANCING,
                                 FLAG_STATIC | FLAG_RELATIVE, FLAG_STATIC | FLAG_BALANCING };
    int mode = one_in(30) ? FIRST_UNKNOWN_MODE + (int)below(100) : ONE_OF(modes);
    const bool takes_nodes = mode != MPOL_DEFAULT && mode != MODE_LOCAL;

    if (one_in(5))
        mode |= ONE_OF(flags);
    say(" mode %#x", (unsigned)mode);
    choose_mask(mask, takes_nodes || one_in(8) ? choose_nodes() : 0);
    return mode;
}

void step_set_policy(void)
{
    struct mask mask;

    say("set_mempolicy");

    const int mode = choose_policy(&mask);
    say_result(syscall(SYS_set_mempolicy, (long)mode, mask.pointer, mask.limit));
    end_line();
    if (one_in(2))
        step_write();
}

void step_bind(void)
{
    static const unsigned long all_flags[] = {
        MPOL_MF_MOVE,   MPOL_MF_MOVE,   MPOL_MF_MOVE,     MPOL_MF_MOVE | MPOL_MF_STRICT,
        MPOL_MF_STRICT, MPOL_MF_STRICT, MPOL_MF_MOVE_ALL, MPOL_MF_MOVE | MPOL_MF_STRICT,
        UNKNOWN_FLAG,
    };
    struct mask mask;

    say("mbind");

    const struct span span = choose_span();
    const int mode = choose_policy(&mask);
    const unsigned long flags = one_in(2) ? 0 : ONE_OF(all_flags);
    const size_t misalignment = one_in(40);
    const size_t odd_lengths[] = { 0, span.pages * PAGE_BYTES - 1, SIZE_MAX - PAGE_BYTES };
    const size_t length = one_in(15) ? ONE_OF(odd_lengths) : span.pages * PAGE_BYTES;

    say(" flags %#lx, %zu bytes from byte %zu", flags, length, misalignment);
    say_result(syscall(SYS_mbind, span_page(span, 0) + misalignment, length, (long)mode,
                       mask.pointer, mask.limit, flags));
    span_split_off(span);
    end_line();
    if (one_in(2)) {
        say("write it");
        span_write(span);
    }
}

void step_get_policy(void)
{
    static const unsigned long all_flags[] = {
        0,           0,           MPOL_F_ADDR,         MPOL_F_ADDR,
        MPOL_F_ADDR, MPOL_F_NODE, MPOL_F_MEMS_ALLOWED, MPOL_F_MEMS_ALLOWED | MPOL_F_ADDR,
        UNKNOWN_FLAG
    };
    const unsigned long flags = ONE_OF(all_flags);
    const void *address = NULL;
    struct mask mask;
    int mode = -1;
    int *const odd_pointers[] = { NULL, BAD_POINTER };
    int *mode_pointer = one_in(15) ? ONE_OF(odd_pointers) : &mode;

    say("get_mempolicy flags %#lx", flags);
    if ((flags == MPOL_F_ADDR) != one_in(15)) {
        const struct span span = choose_span();

        address = span_page(span, span.pages / 2) + below(PAGE_BYTES);
    }
    choose_mask(&mask, ULONG_MAX);
    say_result(syscall(SYS_get_mempolicy, mode_pointer, mask.pointer, mask.limit, address, flags));
    /* The kernel's own pages take turns too, so any node of the mask may be the next. */
    if (flags == MPOL_F_NODE && mode >= 0)
        say(", %s", mode < 2 * (int)program.sockets ? "a node" : "no node");
    else
        say(", mode %#x", (unsigned)mode);
    say(", nodes %#lx %#lx", mask.words[0], mask.words[1]);
}

void step_get_nodes(void)
{
    struct counts counts = { 0 };

    say("get_mempolicy of each page");

    const struct span span = choose_span();
    for (size_t i = 0; i < span.pages && i < PAGES_PER_CALL; i++) {
        int node = UNWRITTEN;
        const long result = syscall(SYS_get_mempolicy, &node, NULL, 0L, span_page(span, i),
                                    (long)(MPOL_F_NODE | MPOL_F_ADDR));

        count_status(&counts, result < 0 ? -errno : node, false);
    }
    say_counts(&counts);
}

static pid_t choose_process(void)
{
    if (one_in(25)) {
        say(" of no process");
        return INT_MAX;
    }
    if (waiting_child() != 0 && one_in(3)) {
        say(" of the child");
        return waiting_child();
    }
    return one_in(4) ? getpid() : 0;
}

/* Stops at a call that fails, whose statuses mean nothing. Only asks if there are no targets. */
static void move_span(pid_t pid, struct span span, const int two_targets[], long flags)
{
    struct counts counts = { 0 };
    void *pages[PAGES_PER_CALL];
    int targets[PAGES_PER_CALL];
    int statuses[PAGES_PER_CALL];
    long result = 0;

    for (size_t done = 0, count = 0; result == 0 && done < span.pages; done += count) {
        for (count = 0; count < PAGES_PER_CALL && done + count < span.pages; count++) {
            pages[count] = span_page(span, done + count);
            targets[count] = two_targets != NULL ? two_targets[done + count > span.pages / 2] : 0;
            statuses[count] = UNWRITTEN;
        }
        result = syscall(SYS_move_pages, (long)pid, count, pages, two_targets ? targets : NULL,
                         statuses, flags);
        for (size_t i = 0; i < count; i++)
            count_status(&counts, statuses[i],
                         (pid != 0 && pid == waiting_child()) || span_has(span, done + i));
    }
    say_result(result);
    if (result == 0)
        say_counts(&counts);
}

void step_move(void)
{
    static const long odd_flags[] = { 0, MPOL_MF_MOVE_ALL, MPOL_MF_STRICT, UNKNOWN_FLAG };
    const int odd_targets[] = { -1, 2 * (int)program.sockets, 5000 };
    const long flags = one_in(8) ? ONE_OF(odd_flags) : MPOL_MF_MOVE;
    int targets[2];

    targets[0] = (int)(one_in(2) ? choose_hbw_node() : below(2 * (size_t)program.sockets));
    targets[1] = one_in(3) ? (int)below(2 * (size_t)program.sockets) : targets[0];
    if (one_in(15))
        targets[1] = ONE_OF(odd_targets);
    say("move_pages to %d and %d, flags %#lx,", targets[0], targets[1], (unsigned long)flags);

    const struct span span = choose_span();
    move_span(choose_process(), span, targets, flags);
}

void step_migrate(void)
{
    struct mask from;
    struct mask to;

    say("migrate_pages");

    const pid_t pid = choose_process();
    choose_mask(&from, below(1UL << 2 * program.sockets));
    say(" to");
    choose_mask(&to, one_in(4) ? 1 : choose_nodes());
    say_result(syscall(SYS_migrate_pages, (long)pid, to.limit, from.pointer, to.pointer));
}

void count_span(struct span span)
{
    move_span(0, span, NULL, 0);
}

void step_count(void)
{
    for (size_t i = 0; i < AREAS; i++) {
        if (areas[i].kind == AREA_NONE)
            continue;
        say("count %zu", i);
        count_span((struct span){ &areas[i], 0, areas[i].pages });
        end_line();
    }
    say("count");
    say_rooms();
}
