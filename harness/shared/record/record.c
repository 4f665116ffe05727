#include "harness/shared/record/record.h"
#include "harness/shared/record/kernel.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Two builds with different layouts must not share a record. */
#define MAGIC                                                                            \
    (UINT64_C(0x6f6d706163740000) + sizeof(struct record) + sizeof(struct record_site) + \
     sizeof(struct record_process) + sizeof(struct record_run))

enum { ALIGNMENT = 16, FIRST_STEP_NANOSECONDS = 8192 };

static uint64_t monotonic_nanoseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

static struct record *map_whole(int descriptor)
{
    void *start = mmap(NULL, RECORD_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);

    if (start == MAP_FAILED)
        return NULL;
    madvise(start, RECORD_BYTES, MADV_RANDOM); /* Reading ahead would fill the holes. */
    return start;
}

/* The file is sparse, and touching a page for which its file system has no room would kill. */
static bool claim_pages(struct record *record, uint64_t from, uint64_t to)
{
    const size_t page = kernel_page_size();

    for (uint64_t at = (from + page - 1) / page * page; at < to; at += page)
        if (!kernel_claim_page((char *)record + at))
            return false;
    return true;
}

struct record *record_create(int descriptor, uint64_t capacity, enum when_full when_full)
{
    if (ftruncate(descriptor, 0) != 0 || ftruncate(descriptor, RECORD_BYTES) != 0)
        return NULL;

    struct record *record = map_whole(descriptor);
    if (record == NULL)
        return NULL;
    if (!claim_pages(record, 0, sizeof(*record))) {
        record_unmap(record);
        errno = ENOSPC;
        return NULL;
    }

    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ERRORCHECK);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    if (pthread_mutex_init(&record->lock, &attributes) != 0) {
        /* User-mode emulators have no robust mutexes. */
        pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_STALLED);
        pthread_mutex_init(&record->lock, &attributes);
    }
    pthread_mutexattr_destroy(&attributes);

    record->used = sizeof(*record);
    record->began = monotonic_nanoseconds();
    record->capacity = capacity;
    record->when_full = when_full;
    record->timeline.step = FIRST_STEP_NANOSECONDS;
    record->magic = MAGIC;
    return record;
}

struct record *record_map(int descriptor)
{
    struct stat file;
    bool fits = fstat(descriptor, &file) == 0 && (size_t)file.st_size == RECORD_BYTES;
    struct record *record = fits ? map_whole(descriptor) : NULL;

    if (fits && (record == NULL || record->magic == MAGIC))
        return record;
    if (record != NULL)
        record_unmap(record);
    errno = EINVAL;
    return NULL;
}

void record_unmap(struct record *record)
{
    munmap(record, RECORD_BYTES);
}

/* The dead worked a page at a time, so the accounts are wrong by no more than that. */
static bool has_locked(struct record *record, int error)
{
    if (error != EOWNERDEAD)
        return error == 0;
    record->findings = (struct findings){ 0 };
    pthread_mutex_consistent(&record->lock);
    return true;
}

bool record_lock(struct record *record)
{
    return has_locked(record, pthread_mutex_lock(&record->lock));
}

bool record_lock_within(struct record *record, long nanoseconds)
{
    struct timespec deadline;

    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += (deadline.tv_nsec + nanoseconds) / 1000000000;
    deadline.tv_nsec = (deadline.tv_nsec + nanoseconds) % 1000000000;
    return has_locked(record, pthread_mutex_timedlock(&record->lock, &deadline));
}

void record_unlock(struct record *record)
{
    pthread_mutex_unlock(&record->lock);
}

void *record_allocate(struct record *record, size_t size)
{
    uint64_t start = (record->used + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;

    if (start + size > RECORD_BYTES) {
        record->overflowed = true;
        return NULL;
    }
    if (!claim_pages(record, record->used, start + size)) {
        record->lacked_room = true;
        return NULL;
    }
    record->used = start + size;
    return (char *)record + start;
}

record_ref record_intern(struct record *record, const char *text)
{
    RECORD_EACH (const struct record_string, known, record, record->strings, next) {
        if (strcmp(known->text, text) == 0)
            return record_ref_of(record, known);
    }

    size_t size = strlen(text) + 1;
    struct record_string *string = record_allocate(record, sizeof(*string) + size);
    if (string == NULL)
        return 0;
    memcpy(string->text, text, size);
    string->next = record->strings;
    record->strings = record_ref_of(record, string);
    return record->strings;
}

bool record_unlink(const struct record *record, record_ref *first, const void *item,
                   const record_ref *link)
{
    const record_ref ref = record_ref_of(record, item);
    const record_ref offset_of_link = record_ref_of(record, link) - ref;

    for (record_ref *at = first; *at != 0; at = record_at(record, *at + offset_of_link)) {
        if (*at == ref) {
            *at = *link;
            return true;
        }
    }
    return false;
}

uint64_t record_now(const struct record *record)
{
    return monotonic_nanoseconds() - record->began;
}
