/* The report of `ompact run`. The members are named as in its JSON; any string may be NULL. */
#ifndef HARNESS_PROGRAM_PROFILE_MODEL_H
#define HARNESS_PROGRAM_PROFILE_MODEL_H

#include "harness/program/locate.h"
#include "harness/shared/record/region_tree.h"

enum { RUN_REPORT_FORMAT = 1 };

/* For a capacity without a limit, a process without a rank, and the like. */
#define NO_COUNT UINT64_MAX

/* The requests of one call stack, over all processes. */
struct site_report {
    struct location location;
    char *id;
    char *request;
    bool wants_hbw;
    uint64_t calls;
    uint64_t bytes;
    uint64_t failed; /* Got NULL. */
    uint64_t injected;
    uint64_t fell_back; /* Asked for HBW, and got a block of other memory. */
    uint64_t fell_back_bytes;
    uint64_t spilled_bytes; /* Pages of HBW blocks that landed in other memory. */
    uint64_t leaked;
    uint64_t leaked_bytes;
};

struct holder_report {
    struct location location;
    char *who;
    char *request; /* Outside any block, this and `where` are both "static data" or the like. */
    uint64_t bytes;
    uint64_t peak; /* Those of a memory have this instead of `bytes`. */
};

struct exhaustion_report {
    char *outcome; /* spill, null, fallback, sigkill or sigbus */
    double seconds;
    uint64_t node; /* The one that was full, or NO_COUNT. */
    uint64_t in_use;
    uint64_t size; /* Of the request; 0 if unknown. */
    char *who;
    char *request;
    char *where;
    struct strings stack;
    bool lacks_line; /* `where` is an offset in a module without debug information. */
};

struct sample_report {
    double seconds;
    uint64_t in_use;
    uint64_t wanted; /* With what spilled, fell back or was refused. */
};

/* One HBW NUMA node. */
struct memory_report {
    uint64_t number;
    uint64_t capacity;
    uint64_t peak;
    uint64_t enough;
    struct holder_report *holders; /* All that it ever had, the highest peak first. */
    size_t holder_count;
    bool history_is_whole;
    struct strings history; /* See history.h. */
};

enum what_if_answer { ANSWER_UNKNOWN, ANSWER_FITS, ANSWER_RUNS_OUT };

/* What the run would have met on HBW nodes of another size. */
struct what_if_report {
    uint64_t capacity; /* Of each. */
    enum what_if_answer answer;
    char *reason; /* Why the answer is unknown. */
    struct exhaustion_report *exhaustion;
    struct holder_report *holders;
    size_t holder_count;
};

/* One machine. Its amounts are totals over its memories. */
struct node_report {
    char *id; /* The same in the reports of all ranks that shared it. */
    char *host;
    bool real;
    uint64_t capacity;
    char *when_full;
    double seconds;
    uint64_t peak;
    uint64_t enough;
    bool enough_is_exact; /* Otherwise it is a lower bound. */
    struct exhaustion_report *exhaustion;
    struct holder_report *holders; /* When HBW ran out, or else at the peak. Largest first. */
    size_t holder_count;
    struct sample_report *timeline;
    size_t sample_count;
    struct holder_report *spilled; /* From outside any block, which no site accounts for. */
    size_t spilled_count;
    struct memory_report *memories;
    size_t memory_count;
    struct what_if_report *what_if;
};

/* Only those that used an allocator, or came to a bad end. */
struct process_report {
    char *who;
    uint64_t pid;
    uint64_t rank;
    char *program;
    char *runtime;
    uint64_t peak;
    char *signal;
    char *crashed_at;
    struct strings stack;
};

/* How the program of one `ompact run` ended. */
struct ending_report {
    char *id;
    uint64_t rank;
    uint64_t rank_count; /* Of its job; 0 if unknown. */
    uint64_t status;     /* 128 + the signal, if there is one. */
    char *signal;
};

struct source_report {
    char *source;
    struct ompact_usage usage; /* The peak is that of one process. */
};

/* Each follows its parent. The first, at depth 0 and with an empty name, is the whole run. */
struct region_report {
    char *name;
    uint64_t depth;
    uint64_t visits;
    struct source_report *sources; /* "total" first. */
    size_t source_count;
};

struct run_report {
    char *program;
    char *replay;
    char *memkind; /* "real", "stand-in", "hidden" or, of ranks, "mixed". Old files do not say. */
    uint64_t seed;
    struct strings faults;
    uint64_t faults_fired;
    bool leaks_sought;
    struct strings warnings;
    struct strings misuses;
    struct ending_report *endings;
    size_t ending_count;
    struct node_report *nodes;
    size_t node_count;
    struct process_report *processes;
    size_t process_count;
    struct site_report *sites;
    size_t site_count;
    struct region_report *regions;
    size_t region_count;
};

/* For qsort: the largest first. */
int holders_by_bytes(const void *a, const void *b);

/* "was killed by SIGKILL". The caller frees it. */
char *describe_ending(const struct ending_report *ending);

/* Gives each node its `what_if`, for HBW nodes of that size. */
void run_report_answer(struct run_report *report, uint64_t size);
void node_report_drop_answer(struct node_report *node);

/* Regions at the same place in several processes are added up. */
void run_report_add_region_tree(struct run_report *report, const struct region *root);
void run_report_add_regions(struct run_report *report, const struct run_report *other);

/* Adds up the sites that have one id, and puts the largest first. */
void run_report_fold_sites(struct run_report *report);

/* Moves another rank's report into this one. Fails if that run is already part of it. */
bool run_report_absorb(struct run_report *report, struct run_report *other);

/* After merging: warns of ranks that are missing or doubled. */
void warn_of_ranks(struct strings *warnings, const struct run_report *report);

/* Before merging: takes back what that function said of this report. */
void run_report_drop_rank_warnings(struct run_report *report);

void run_report_write_json(struct text *out, const struct run_report *report);

/* Whether the file says that it is a run's report, of whatever format. */
bool run_report_is_in(const char *path);

/* Bad input exits. */
struct run_report run_report_read(const char *path);

void site_report_free(struct site_report *site);
void node_report_free(struct node_report *node);
void run_report_free(struct run_report *report);

#endif
