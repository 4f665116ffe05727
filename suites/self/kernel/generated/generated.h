/* A program that its seed makes up as it goes. Only one of its threads takes steps at a time. */
#ifndef SUITES_SELF_KERNEL_GENERATED_GENERATED_H
#define SUITES_SELF_KERNEL_GENERATED_GENERATED_H

#include "harness/shared/macros.h"
#include "harness/shared/random.h"
#include "suites/self/kernel/trace.h"

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* All that exec hands on. */
struct program {
    struct random random;
    char name[32];
    unsigned sockets;
    unsigned steps_left;
    bool is_real;
    long reserves[SOCKETS_MAX]; /* Pages that an HBW node calls free, and does not give out. */
};

extern struct program program;

static inline size_t below(size_t bound)
{
    return random_below(&program.random, bound);
}

static inline bool one_in(size_t cases)
{
    return below(cases) == 0;
}

#define ONE_OF(choices) ((choices)[below(COUNT_OF(choices))])

/* lines.c */

struct counts {
    size_t of[BIN_COUNT];
};

/* Adds to the line. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));
void say_result(long result);
void say_counts(const struct counts *counts);
void say_rooms(void);
void end_line(void);
void say_ending(const char *name, int wait_status);

long free_pages_of(unsigned node);

/* Stops a program whose own plumbing has failed. */
_Noreturn void stop_unable_to(const char *what);

static inline void require(bool condition, const char *what)
{
    if (!condition)
        stop_unable_to(what);
}

/* areas.c */

enum area_kind { AREA_NONE, AREA_STATIC, AREA_STACK, AREA_BLOCK, AREA_PRIVATE, AREA_SHARED };
enum { AREA_PAGES_MAX = 2 * CAPACITY_PAGES, STACK_PAGES = 768 };
enum { FIRST_BLOCK = 2, FIRST_MAPPING = 5, AREAS = 11 };

/* Within a piece, the kernel has had no cause to split the mapping. */
enum page_mark { HOLE, IN_PIECE, STARTS_PIECE };

struct area {
    enum area_kind kind;
    char *start;
    size_t pages;
    size_t pages_max; /* A shared mapping cannot outgrow its object. */
    void *block;
    uint8_t marks[AREA_PAGES_MAX + 1];
};

struct span {
    struct area *area;
    size_t first;
    size_t pages;
};

extern struct area areas[AREAS];

void area_open(struct area *area, enum area_kind kind, void *start, size_t pages);
size_t choose_size(void);

/* Both name it in the line. The second has a NULL area if there is no mapping. */
struct span choose_span(void);
struct span choose_span_of_mapping(void);

void span_mark(struct span span, enum page_mark mark);
void span_split_off(struct span span);
void span_write(struct span span);
void count_status(struct counts *counts, int status, bool is_mapped);

static inline char *span_page(struct span span, size_t index)
{
    return span.area->start + (span.first + index) * PAGE_BYTES;
}

static inline bool span_has(struct span span, size_t index)
{
    return span.area->marks[span.first + index] != HOLE;
}

/* memory_steps.c */
void step_map(void);
void step_unmap(void);
void step_remap(void);
void step_advise(void);
void step_allocate(void);
void step_small_blocks(void);
void step_write(void);
void step_read(void);

/* policy_steps.c */
void step_set_policy(void);
void step_bind(void);
void step_get_policy(void);
void step_get_nodes(void);
void step_move(void);
void step_migrate(void);
void step_count(void);
void count_span(struct span span);

/* process_steps.c */
void step_pin(void);
void step_thread(void);
void step_team(void);
void step_fork(void);
void step_exec(void);
void step_spawn(void);
void end_waiting_child(void);

/* A child that lives on between its turns, or 0. */
pid_t waiting_child(void);

void pin_to(unsigned socket);

/* main.c */
struct program program_of_seed(uint64_t seed);
void take_steps(unsigned count);
void start_image(const struct program *next);
pid_t spawn_image(const struct program *next);

/* guest.c */
void guest_play(uint64_t first_seed, uint64_t count);
void guest_stay_killable(void);

#endif
