#include "harness/shared/record/mappings.h"

#include "harness/shared/prefix.h"
#include "harness/shared/random.h"
#include "harness/shared/record/placing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct mapping {
    uintptr_t start;
    uintptr_t end;
    const char *permissions;
    uint64_t offset;
    uint64_t file; /* A hash of its device and inode. */
    const char *name;
};

struct reading {
    const struct holder *holder;
    struct range range;    /* Empty for all. */
    uintptr_t end_of_file; /* What follows a file's data at once is its static zeros. */
    bool file_is_ours;
    bool wants_shared_only;
};

bool mapping_is_followable(struct record *record, size_t size)
{
    record->skipped_mapping |= size > FOLLOWED_SIZE_MAX;
    return size <= FOLLOWED_SIZE_MAX;
}

static struct mapping parse(const char *line)
{
    struct mapping mapping = { 0 };
    char *at;

    mapping.start = strtoul(line, &at, 16);
    mapping.end = strtoul(at + 1, &at, 16);
    mapping.permissions = at + 1;
    mapping.offset = strtoull(at + strlen(" rw-p"), &at, 16);

    const uint64_t major = strtoull(at, &at, 16);
    const uint64_t minor = strtoull(at + 1, &at, 16);
    mapping.file = random_mix(random_mix(major << 32 | minor) + strtoull(at, &at, 10));
    mapping.name = at + strspn(at, " ");
    return mapping;
}

/* The pages of other shared files can be written back, and so never fill a node. */
static bool lives_in_memory(const char *name)
{
    static const char *const prefixes[] = { "/dev/zero", "/dev/shm/", "/SYSV", "/memfd:", NULL };

    return starts_with_any(name, prefixes);
}

static void follow(const struct holder *holder, const struct mapping *mapping, struct range range,
                   enum area area)
{
    const bool is_common = area == AREA_SHARED && lives_in_memory(mapping->name);
    const record_ref site = area_site(holder, area);

    for (struct page_walk walk = page_walk_adding(holder, range); page_walk_next(&walk);) {
        struct page *page = walk.page;

        if (walk.chunk->is_all_known) {
            page_walk_skip_chunk(&walk);
            continue;
        }
        if (page->state == PAGE_UNKNOWN) {
            *page = (struct page){ .site = site, .state = PAGE_UNTOUCHED, .flags = PAGE_LATE };
            chunk_watch(holder, walk.chunk);
        }
        if (is_common && page->state != PAGE_COMMON) {
            page_drop(holder, page);
            frame_share(holder, page, (mapping->file >> 1) + 1,
                        (mapping->offset + walk.address - mapping->start) / walk.page_size);
        }
        if (page == &walk.chunk->pages[CHUNK_PAGES - 1] && walk.chunk->start >= range.start)
            walk.chunk->is_all_known = true;
    }
}

/* Some kernels show the static zeros and the heap behind them as one mapping. */
static void follow_areas(const struct holder *holder, const struct mapping *mapping,
                         struct range range, enum area area)
{
    struct process_stats stats;

    if (area == AREA_HEAP && kernel_process_stats(holder->process->pid, &stats) &&
        stats.start_of_heap > range.start) {
        const size_t before_heap = stats.start_of_heap - range.start;

        follow(holder, mapping, (struct range){ range.start, MIN(before_heap, range.size) },
               AREA_STATIC);
    }
    follow(holder, mapping, range, area);
}

static enum area area_of(const struct mapping *mapping, bool follows_file)
{
    if (mapping->permissions[3] == 's')
        return AREA_SHARED;
    if (strcmp(mapping->name, "[heap]") == 0)
        return AREA_HEAP;
    if (strcmp(mapping->name, "[stack]") == 0)
        return AREA_STACK;
    return *mapping->name == '/' || follows_file ? AREA_STATIC : AREA_MAPPING;
}

/* The shim maps its tables for writing alone, so that they can be told from the program's. */
static bool is_programs_own(const struct mapping *mapping, bool is_ours)
{
    if (is_ours || strncmp(mapping->permissions, "rw", 2) != 0)
        return false;
    return mapping->permissions[3] != 's' ||
           (lives_in_memory(mapping->name) &&
            (mapping->end - mapping->start != RECORD_BYTES || !strstr(mapping->name, "ompact")));
}

static void read_mapping(const char *line, void *context)
{
    struct reading *reading = context;
    const struct mapping mapping = parse(line);
    const bool follows_file = *mapping.name == '\0' && mapping.start == reading->end_of_file;
    const struct range wanted = reading->range;
    uintptr_t start = mapping.start;
    uintptr_t end = mapping.end;

    if (!follows_file)
        reading->file_is_ours = strstr(mapping.name, "/libompact.so") != NULL;
    if (*mapping.name == '/' && strncmp(mapping.permissions, "rw-p", 4) == 0)
        reading->end_of_file = mapping.end;
    if (reading->wants_shared_only &&
        (mapping.permissions[3] != 's' || !is_programs_own(&mapping, false)))
        return;
    if (wanted.size > 0) {
        start = MAX(start, wanted.start);
        end = MIN(end, wanted.start + wanted.size);
    } else if (!is_programs_own(&mapping, reading->file_is_ours)) {
        return;
    }
    if (start < end && mapping_is_followable(reading->holder->record, end - start))
        follow_areas(reading->holder, &mapping, (struct range){ start, end - start },
                     area_of(&mapping, follows_file));
}

static void read_maps(const struct holder *holder, void (*visit)(const char *, void *),
                      void *context)
{
    char path[64];

    snprintf(path, sizeof(path), "/proc/%d/maps", holder->process->pid);
    kernel_read_lines(path, visit, context);
}

void mappings_follow(const struct holder *holder, struct range range)
{
    read_maps(holder, read_mapping, &(struct reading){ .holder = holder, .range = range });
}

void mappings_follow_shared(const struct holder *holder, struct range range)
{
    read_maps(holder, read_mapping,
              &(struct reading){ .holder = holder, .range = range, .wants_shared_only = true });
}

struct visitor {
    void (*visit)(struct range range, void *context);
    void *context;
};

static void visit_mapping(const char *line, void *context)
{
    const struct visitor *visitor = context;
    const struct mapping mapping = parse(line);

    if (mapping.end - mapping.start <= FOLLOWED_SIZE_MAX)
        visitor->visit((struct range){ mapping.start, mapping.end - mapping.start },
                       visitor->context);
}

void mappings_each(const struct holder *holder, void (*visit)(struct range range, void *context),
                   void *context)
{
    read_maps(holder, visit_mapping, &(struct visitor){ visit, context });
}

void mappings_follow_all(const struct holder *holder)
{
    holder->process->faults_unexplained = 0;
    mappings_follow(holder, (struct range){ 0 });
}
