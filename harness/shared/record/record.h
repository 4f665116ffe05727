/*
 * The record: one sparse file that `ompact run` and every process under it map.
 *
 * It holds the node's HBW account and all that a report needs, so nothing is lost when a process
 * is killed. Each process maps it at an address of its own, hence offsets instead of pointers.
 * Only the atomic fields may be changed without the lock. Nothing here calls malloc.
 */
#ifndef HARNESS_SHARED_RECORD_RECORD_H
#define HARNESS_SHARED_RECORD_RECORD_H

#include "harness/shared/control.h"
#include "harness/shared/record/shape.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/types.h>

/* What tells a process its record, and the place of its run in it. */
#define RECORD_PATH_VARIABLE "OMPACT_RECORD"
#define RECORD_RUN_VARIABLE "OMPACT_RECORD_RUN"
#define RECORD_PRELOAD_VARIABLE "OMPACT_PRELOAD" /* Our part of LD_PRELOAD. */

#define RECORD_BYTES ((size_t)512 << 20)
#define SITE_ID_LIMIT UINT64_C(0xffffffffffff) /* Twelve hex digits, for people to copy. */

enum { STACK_DEPTH = 16, TIMELINE_SAMPLES = 512, RUN_FAULTS_MAX = 16, RECORD_NAME_MAX = 64 };
enum { POLICIES_MAX = 1024 };

/* An offset into the record; 0 is none. */
typedef uint32_t record_ref;

enum when_full { WHEN_FULL_KERNEL, WHEN_FULL_NULL, WHEN_FULL_SPILL, WHEN_FULL_KILL };

/* What becomes of a request that HBW has no room for. */
enum exhaustion_outcome {
    OUTCOME_NONE,
    OUTCOME_SPILL,
    OUTCOME_NULL,
    OUTCOME_SIGKILL,
    OUTCOME_SIGBUS,
    OUTCOME_FALLBACK, /* The runtime noticed the spill, and turned to other memory. */
};

struct record_string {
    record_ref next;
    char text[];
};

struct record_frame {
    record_ref module; /* A record_string: the file's path. */
    uint64_t offset;   /* A return address, as the file counts addresses. */
};

/* Innermost first. */
struct record_stack {
    uint32_t depth;
    struct record_frame frames[STACK_DEPTH];
};

/* Requests with the same stack, routine and allocator. A forked child shares its parent's. */
struct record_site {
    record_ref next;
    record_ref next_in_bucket;
    record_ref process;
    uint64_t id; /* The same in every run of the same binaries. */
    char routine[RECORD_NAME_MAX];
    char allocator[RECORD_NAME_MAX];
    bool wants_hbw;
    bool may_fail; /* Whether the caller has to expect NULL. */
    struct record_stack stack;

    _Atomic uint64_t calls;
    _Atomic uint64_t bytes;
    _Atomic uint64_t failed;
    _Atomic uint64_t injected;
    _Atomic uint64_t fell_back;
    _Atomic uint64_t fell_back_bytes;
    _Atomic uint64_t leaked;
    _Atomic uint64_t leaked_bytes;
    _Atomic uint64_t lost; /* Of the leaked, those that even bailing out does not excuse. */

    _Atomic uint64_t spilled_bytes; /* Over the whole run. */
    uint64_t held;                  /* In HBW now. */
    uint64_t held_before;           /* When snapshot number `snapshot` was taken. */
    uint64_t snapshot;
    uint64_t latest_size; /* Of its blocks. */
    record_ref shares;
};

/* Memory outside any block. Each kind has a site of its own, without a stack. */
enum area { AREA_STATIC, AREA_STACK, AREA_HEAP, AREA_MAPPING, AREA_SHARED, AREA_COUNT };

/* A memory policy of the kernel's. They are known by their numbers, and 0 is the default. */
struct policy {
    int mode;  /* MPOL_BIND and so on. */
    int flags; /* MPOL_F_STATIC_NODES and so on. */
    node_mask nodes;
    node_mask named; /* As the caller gave them, if the flags ask to keep that. */
};

/* When a fault came, which tells how sure a search is to find its page. The surest is first. */
enum credit { CREDIT_BEFORE_SEARCH, CREDIT_IN_LAST_SEARCH, CREDIT_IN_SEARCH, CREDIT_COUNT };

struct record_thread {
    record_ref next;
    pid_t id; /* 0 until it has started. */
    uint16_t policy;
    uint16_t processor; /* That it is taken to run on. */
    uint8_t home;       /* The node of that processor. */
    bool has_changed;   /* Its policy or home, since the threads were last alike. */
    struct processor_set allowed;
    uintptr_t handle; /* These three mean something only in its own process. */
    void *(*start)(void *);
    void *argument;
    uint64_t faults_seen;
    uint64_t credits[CREDIT_COUNT]; /* Faults that no page has been put down to yet. */
};

/* Bytes that a process, or the whole machine, has asked of HBW and uses. */
struct account {
    uint64_t in_hbw;
    uint64_t elsewhere; /* Spilled, or served by a fallback. */
    uint64_t promised;  /* To requests that are under way. */
};

/* A bad release. */
struct record_misuse {
    record_ref next;
    enum misuse_kind kind;
    struct record_stack released;
    struct record_stack obtained; /* Empty if unknown. */
};

/* One program image: exec starts another. */
struct record_process {
    record_ref next;
    record_ref run;
    record_ref program; /* Strings. */
    record_ref runtime;
    record_ref named_hbw; /* Its MEMKIND_HBW_NODES. */
    record_ref regions;   /* The root of a tree of region_tree.h. */
    bool is_tool;         /* A shell, a launcher or the like. */
    pid_t pid;
    int rank; /* -1 outside MPI. */
    bool ended;
    bool exited;        /* It ran its exit handlers, so its leaks are known. */
    bool bailed_out;    /* It called exit itself, with an error status. */
    uint64_t exit_path; /* A hash of the stack from which it called exit; 0 if it did not. */
    int signal;         /* That it crashed with, or that exhaustion brought it. */
    struct record_stack crash;
    record_ref misuses;
    _Atomic record_ref last_injected; /* A site. */
    _Atomic bool reached_hbw; /* Some request came down to an HBW kind or to the HBW node. */

    /* Its share of the capacity. */
    record_ref next_holder;
    bool is_holder;
    bool is_forked;         /* It has not run exec since. */
    bool is_followed_whole; /* And not only where a range has a policy. */
    bool threads_differ;    /* In where their pages go. */
    uint32_t forks_under_way;
    record_ref family; /* The image that it and its relatives were forked from; 0 if it has none. */
    uint64_t started;  /* In the kernel's ticks: tells it from a later process with its pid. */
    record_ref threads;
    _Atomic pid_t starter; /* The thread that is running exec or posix_spawn, or 0. */
    uint64_t in_hbw;
    uint64_t peak;
    uint64_t promised;
    uint64_t fallen_back;
    uint8_t fallen_back_from; /* A node. */
    record_ref areas[AREA_COUNT];
    record_ref chunks;
    record_ref first_watched;
    record_ref last_watched;
    uint64_t watched_chunks;
    uint64_t uncounted_pages; /* It may have touched them before its sudden end. */
    uint64_t faults_seen;
    int64_t faults_not_found;    /* Since its quiet chunks were last read. */
    uint64_t faults_unexplained; /* Since its mappings were last read. */
    uint64_t pages_ahead;        /* Pages that the last look found before their faults counted. */
    uint64_t copies_owed;        /* Faults that may have copied a page since a fork. */
    uintptr_t frontier;          /* Where it was writing, as far as the last look could tell. */
    record_ref latest_site;      /* Of the latest HBW block, or the pages that were written last. */
    uint8_t latest_lead;         /* Pages by which that site is ahead of the others. */
};

/* Fails the requests of one site: --fail site/ID, and the runs of a sweep. */
struct site_fault {
    uint64_t id; /* 0 if none is armed. */
    uint64_t call;
    bool persists; /* From that call on, every request fails that may. */
    _Atomic uint64_t calls;
};

/* One `ompact run`, with all the processes under it. */
struct record_run {
    bool finds_leaks;
    bool follows_malloc; /* The program's own calls of it are sites too, and may be failed. */
    bool is_real;        /* The HBW node is real: watch, and emulate nothing. */
    uint32_t fault_count;
    struct fault faults[RUN_FAULTS_MAX];
    _Atomic uint64_t faults_fired;
    _Atomic bool lacked_libfiu; /* So a process ran without its faults. */
    bool lacked_address_space;  /* So a process could not map this, and wrote that to the file. */
    char shut_out[128];         /* The latest program to be started without the shim. */
    struct site_fault site_fault;
    _Atomic uint32_t unborn;  /* Forks whose child has not joined yet. */
    _Atomic pid_t debugger;   /* The command, while it waits to start gdb; or 0. */
    _Atomic bool has_stopped; /* The process that ran out waits for that. */
};

struct exhaustion {
    _Atomic enum exhaustion_outcome outcome; /* OUTCOME_NONE until HBW has run out. */
    uint64_t nanoseconds;
    record_ref site;
    record_ref process;
    uint64_t size; /* Of the request, where it is known. */
    uint64_t in_use;
    uint8_t node; /* That was full. */
};

/* How far the counted pages have been checked against the kernel. */
struct audit {
    bool has_begun;
    node_mask finished;
    uint8_t node;
    record_ref process;
    record_ref chunk;
};

/* What has been found since the lock was taken, and is still to be carried out. */
struct findings {
    bool changed; /* Some page was placed or given back. */
    struct audit audit;
    uint64_t unserved; /* Bytes that fit nowhere. */
    bool ran_out;      /* For the first time. */
    record_ref victim;
    int signal;
};

struct sample {
    bool taken;
    uint64_t most_in_hbw, most_wanted;
    uint64_t last_in_hbw, last_wanted;
};

/* When the run outgrows it, neighbouring samples merge and the step doubles. */
struct timeline {
    uint64_t step; /* In nanoseconds. */
    struct account last_sampled;
    struct sample samples[TIMELINE_SAMPLES];
};

/* What one site holds of one HBW node. */
struct share {
    record_ref site;
    record_ref next; /* Of the node. */
    record_ref next_of_site;
    record_ref next_changed; /* Since the last moment. */
    bool has_changed;
    uint8_t node;
    uint64_t held;
    uint64_t peak;
};

/*
 * A node's state after some changes. Every new high is closed by a moment, to a thousandth of its
 * level, and so is a long enough stretch of time.
 */
struct moment {
    record_ref next;
    record_ref written;              /* The share that grew last, or 0. */
    enum exhaustion_outcome outcome; /* What that write would have met on a full node. */
    uint32_t spread;                 /* How many HBW nodes it could have filled before that. */
    uint64_t nanoseconds;
    uint64_t in_use;
    uint32_t change_count;
    struct {
        record_ref share;
        uint64_t held;
    } changes[];
};

/* The use of one NUMA node. Only that of an HBW node has shares and moments. */
struct memory {
    uint64_t in_use;
    uint64_t peak;
    uint64_t wanted; /* With the pages that it had no room for. */
    uint64_t most_wanted;
    record_ref shares;
    record_ref first_moment;
    record_ref last_moment;

    /* For the next moment. */
    record_ref changed;
    uint32_t change_count;
    record_ref written;
    enum exhaustion_outcome outcome;
    uint32_t spread;
    uint64_t highest_moment;
};

struct record {
    uint64_t magic;
    pthread_mutex_t lock;
    uint64_t used;
    bool overflowed;
    bool lacked_room; /* In the file system, so something went unrecorded. */
    uint64_t began;   /* On the monotonic clock. */
    record_ref strings;
    record_ref sites;
    record_ref processes;
    bool skipped_mapping; /* It was too large to follow. */
    record_ref chunk_buckets;
    record_ref frame_buckets;
    record_ref spare_chunks;
    record_ref spare_frames;
    record_ref spare_threads;
    uint32_t last_policy;
    struct policy policies[POLICIES_MAX];

    struct shape shape;
    struct memory memories[NODES_MAX];
    uint64_t capacity; /* Of all HBW nodes together. */
    enum when_full when_full;
    record_ref holders;
    uint32_t holder_count;
    struct account account;
    uint64_t peak;
    uint64_t most_wanted;
    bool cut_short;    /* A kill or a NULL may have kept the program from asking for more. */
    uint64_t snapshot; /* Of who holds what: taken at each new peak, and last on exhaustion. */
    struct exhaustion exhaustion;
    struct findings findings;
    struct timeline timeline;
};

/* Makes a record of an empty file, or maps one that exists. NULL and errno on failure. */
struct record *record_create(int descriptor, uint64_t capacity, enum when_full when_full);
struct record *record_map(int descriptor);
void record_unmap(struct record *record);

/* The lock outlives a holder that is killed. False if this very thread has it already. */
bool record_lock(struct record *record);
bool record_lock_within(struct record *record, long nanoseconds);
void record_unlock(struct record *record);

/* With the lock held. Zeroed room that is never given back; NULL once the record is full. */
void *record_allocate(struct record *record, size_t size);
record_ref record_intern(struct record *record, const char *text);

/* Takes an item out of a list, in which `link` is its own link. False if it was not there. */
bool record_unlink(const struct record *record, record_ref *first, const void *item,
                   const record_ref *link);

/* Nanoseconds since the record was made. */
uint64_t record_now(const struct record *record);

static inline void *record_at(const struct record *record, record_ref ref)
{
    return ref == 0 ? NULL : (char *)record + ref;
}

static inline record_ref record_ref_of(const struct record *record, const void *object)
{
    return object == NULL ? 0 : (record_ref)((const char *)object - (const char *)record);
}

static inline const char *record_text(const struct record *record, record_ref ref)
{
    const struct record_string *string = record_at(record, ref);

    return string == NULL ? NULL : string->text;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type, a name and a field. */
#define RECORD_EACH(type, item, record, first, link)              \
    for (type *item = record_at((record), (first)); item != NULL; \
         item = record_at((record), item->link))
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
