/* Steps that get memory, use it and give it back. */
#include "suites/self/kernel/generated/generated.h"

#include <numaif.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { READ_WRITE = PROT_READ | PROT_WRITE, EDGE_PAGES = 4 };

/* Interleaving goes by address, so mappings lie in the same places everywhere. */
static char *home_of(const struct area *area)
{
    return (char *)((uintptr_t)1 << 36) + (size_t)(area - areas) * 2 * AREA_PAGES_MAX * PAGE_BYTES;
}

static struct area *choose_vacated_mapping(const struct area *except)
{
    struct area *area;

    do
        area = &areas[FIRST_MAPPING + below(AREAS - FIRST_MAPPING)];
    while (area == except);
    if (area->kind != AREA_NONE) {
        munmap(area->start, area->pages * PAGE_BYTES);
        span_mark((struct span){ area, 0, area->pages }, HOLE);
    }
    say(" %td", area - areas);
    return area;
}

static void map(struct area *area, size_t pages, int flags, int file, size_t skipped_pages)
{
    void *start = mmap(home_of(area), pages * PAGE_BYTES, READ_WRITE, flags, file,
                       (off_t)(skipped_pages * PAGE_BYTES));

    require(start == home_of(area), "map");
    area_open(area, (flags & MAP_SHARED) != 0 ? AREA_SHARED : AREA_PRIVATE, start, pages);
}

static void map_file_twice(struct area *area, size_t pages)
{
    const int file = memfd_create("generated", MFD_CLOEXEC);
    const size_t skipped = below(pages);

    require(file >= 0 && ftruncate(file, (off_t)(pages * PAGE_BYTES)) == 0, "make a file");
    map(area, pages, MAP_SHARED, file, 0);
    say(" from a file, and from its page %zu as", skipped);
    map(choose_vacated_mapping(area), pages - skipped, MAP_SHARED, file, skipped);
    close(file);
}

static void map_over(void)
{
    const struct span span = choose_span_of_mapping();

    if (span.area == NULL || span.area->kind != AREA_PRIVATE)
        return;
    say(" anew");
    require(mmap(span_page(span, 0), span.pages * PAGE_BYTES, READ_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED,
            "map");
    span_mark(span, IN_PIECE);
}

void step_map(void)
{
    say("mmap");
    if (one_in(10)) {
        map_over();
        return;
    }

    struct area *area = choose_vacated_mapping(NULL);
    const size_t pages = choose_size();
    const bool is_shared = one_in(3);
    const bool is_populated = one_in(10);
    say(" of %zu, %s", pages, is_shared ? "shared" : "private");
    if (is_shared && one_in(3)) {
        map_file_twice(area, pages);
        return;
    }
    say("%s", is_populated ? ", populated" : "");
    map(area, pages,
        MAP_ANONYMOUS | (is_shared ? MAP_SHARED : MAP_PRIVATE) | (is_populated ? MAP_POPULATE : 0),
        -1, 0);
}

void step_unmap(void)
{
    say("munmap");

    const struct span span = choose_span_of_mapping();
    if (span.area == NULL)
        return;
    say_result(munmap(span_page(span, 0), span.pages * PAGE_BYTES));
    span_mark(span, HOLE);
}

static bool policy_changes_at(const char *page)
{
    unsigned long nodes[2] = { 0 };
    int modes[2] = { 0 };

    for (size_t i = 0; i < 2; i++)
        syscall(SYS_get_mempolicy, &modes[i], &nodes[i], 65L, page - i * PAGE_BYTES, MPOL_F_ADDR);
    return modes[0] != modes[1] || nodes[0] != nodes[1];
}

/*
 * mremap fails across two policies. Whether pieces with one policy have been joined again is the
 * kernel's own business, so the span stops short of such a seam.
 */
static struct span cut_for_remap(struct span span)
{
    for (size_t i = 1; i < span.pages; i++) {
        if (span.area->marks[span.first + i] == IN_PIECE)
            continue;
        if (!span_has(span, i) || span.area->kind == AREA_SHARED ||
            !policy_changes_at(span_page(span, i)) || one_in(2))
            span.pages = i;
        break;
    }
    return span;
}

static void remap_in_place(struct span span, size_t pages)
{
    const bool is_done =
        mremap(span_page(span, 0), span.pages * PAGE_BYTES, pages * PAGE_BYTES, 0) != MAP_FAILED;

    say_result(is_done ? 0 : -1);
    if (is_done && pages > span.pages)
        span_mark((struct span){ span.area, span.first + span.pages, pages - span.pages },
                  IN_PIECE);
    else if (is_done && pages < span.pages)
        span_mark((struct span){ span.area, span.first + pages, span.pages - pages }, HOLE);
}

static void remap_elsewhere(struct span span, size_t pages)
{
    say(" as");

    struct area *target = choose_vacated_mapping(span.area);
    void *start = mremap(span_page(span, 0), span.pages * PAGE_BYTES, pages * PAGE_BYTES,
                         MREMAP_MAYMOVE | MREMAP_FIXED, home_of(target));
    say_result(start != MAP_FAILED ? 0 : -1);
    if (start != MAP_FAILED) {
        area_open(target, span.area->kind, start, pages);
        span_mark(span, HOLE);
    }
}

void step_remap(void)
{
    say("mremap");

    struct span span = choose_span_of_mapping();
    if (span.area == NULL || !span_has(span, 0))
        return;
    span = cut_for_remap(span);

    const size_t most = span.area->pages_max - span.first;
    size_t pages = one_in(3) ? span.pages : choose_size();
    pages = pages < most ? pages : most;
    say(" from %zu to %zu", span.pages, pages);
    if (pages < span.pages || one_in(3))
        remap_in_place(span, pages);
    else
        remap_elsewhere(span, pages);
}

void step_advise(void)
{
    static const int kinds[] = { MADV_DONTNEED, MADV_DONTNEED, MADV_DONTNEED, MADV_FREE,
                                 MADV_REMOVE,   MADV_REMOVE,   MADV_WILLNEED, -1 };
    const int advice = ONE_OF(kinds);

    say("madvise %d", advice);

    const struct span span = choose_span();
    say_result(madvise(span_page(span, 0), span.pages * PAGE_BYTES, advice));
}

/* The heap is shifted a little by what the shim has allocated, so the edges are left alone. */
void step_allocate(void)
{
    struct area *area = &areas[FIRST_BLOCK + below(FIRST_MAPPING - FIRST_BLOCK)];
    const size_t pages = choose_size();
    const size_t bytes = (pages + 2 * (size_t)EDGE_PAGES) * PAGE_BYTES;

    if (area->kind != AREA_NONE && one_in(2)) {
        say("free %td", area - areas);
        free(area->block);
        area->block = NULL;
        span_mark((struct span){ area, 0, area->pages }, HOLE);
        return;
    }

    const bool clears = area->block == NULL && one_in(4);
    say("%s %td of %zu",
        area->block ? "realloc"
        : clears    ? "calloc"
                    : "malloc",
        area - areas, pages);
    area->block = clears ? calloc(1, bytes) : realloc(area->block, bytes);
    require(area->block != NULL, "allocate");
    area_open(area, AREA_BLOCK,
              (char *)area->block + (size_t)EDGE_PAGES * PAGE_BYTES -
                  (uintptr_t)area->block % PAGE_BYTES,
              pages);
}

void step_small_blocks(void)
{
    static void **list;

    if (list != NULL) {
        say("free small blocks");
        while (list != NULL) {
            void **next = *list;

            free(list);
            list = next;
        }
        return;
    }

    const size_t size = 1100 + below(2000); /* Larger than the C library caches for a thread. */
    const size_t count = choose_size() / 2;
    say("malloc %zu small blocks of %zu bytes", count, size);
    for (size_t i = 0; i < count; i++) {
        void **block = malloc(size);

        require(block != NULL, "allocate");
        *block = list;
        list = block;
    }
}

void step_write(void)
{
    say("write");
    span_write(choose_span());
}

void step_read(void)
{
    say("read");

    const struct span span = choose_span();
    for (size_t i = 0; i < span.pages; i++) {
        if (span_has(span, i))
            (void)*(volatile char *)span_page(span, i);
    }
}
