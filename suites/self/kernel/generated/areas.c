/* The memory that steps work on. */
#include "suites/self/kernel/generated/generated.h"

#include <errno.h>
#include <string.h>

struct area areas[AREAS];

void span_split_off(struct span span)
{
    uint8_t *marks = span.area->marks;

    if (marks[span.first] != HOLE)
        marks[span.first] = STARTS_PIECE;
    if (marks[span.first + span.pages] != HOLE)
        marks[span.first + span.pages] = STARTS_PIECE;
}

void span_mark(struct span span, enum page_mark mark)
{
    memset(span.area->marks + span.first, (int)mark, span.pages);
    span_split_off(span);
    if (mark != HOLE && span.first + span.pages > span.area->pages)
        span.area->pages = span.first + span.pages;
    while (span.area->pages > 0 && span.area->marks[span.area->pages - 1] == HOLE)
        span.area->pages--;
    if (span.area->pages == 0)
        span.area->kind = AREA_NONE;
}

void area_open(struct area *area, enum area_kind kind, void *start, size_t pages)
{
    memset(area->marks, HOLE, area->pages);
    area->kind = kind;
    area->start = start;
    area->pages = 0;
    area->pages_max = kind == AREA_SHARED ? pages : AREA_PAGES_MAX;
    span_mark((struct span){ area, 0, pages }, IN_PIECE);
}

size_t choose_size(void)
{
    static const size_t bounds[] = { 64, CAPACITY_PAGES / 4, CAPACITY_PAGES, AREA_PAGES_MAX,
                                     AREA_PAGES_MAX };

    return 1 + below(ONE_OF(bounds));
}

/* Steps often stay with an area, so that binding, writing and moving meet. */
static struct span span_among(size_t first)
{
    static const char *const names[] = { [AREA_STATIC] = "static",
                                         [AREA_STACK] = "stack",
                                         [AREA_BLOCK] = "block",
                                         [AREA_PRIVATE] = "private",
                                         [AREA_SHARED] = "shared" };
    static size_t index;
    struct span span = { 0 };

    if (index < first || one_in(2))
        index = first + below(AREAS - first);
    for (size_t tries = 0; areas[index].kind == AREA_NONE; tries++) {
        if (tries == AREAS)
            return span;
        index = index > first ? index - 1 : AREAS - 1;
    }
    span = (struct span){ &areas[index], 0, areas[index].pages };
    if (one_in(2)) {
        span.first = one_in(3) ? 0 : below(span.pages);
        span.pages -= span.first;
        span.pages = one_in(3) ? span.pages : 1 + below(span.pages);
    }
    say(" %s %zu[%zu+%zu]", names[span.area->kind], index, span.first, span.pages);
    return span;
}

struct span choose_span(void)
{
    return span_among(0);
}

struct span choose_span_of_mapping(void)
{
    return span_among(FIRST_MAPPING);
}

void span_write(struct span span)
{
    for (size_t i = 0; i < span.pages; i++) {
        if (span_has(span, i))
            *(volatile char *)span_page(span, i) = 1;
    }
}

/* Which of the two errors a page gets that was never written depends on the kernel's version. */
void count_status(struct counts *counts, int status, bool is_mapped)
{
    if (status >= 0 && status < BIN_ABSENT)
        counts->of[status]++;
    else if (is_mapped && (status == -ENOENT || status == -EFAULT))
        counts->of[BIN_ABSENT]++;
    else
        counts->of[status == -EFAULT ? BIN_UNMAPPED : status == -EACCES ? BIN_DENIED : BIN_OTHER]++;
}
