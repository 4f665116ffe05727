/*
 * The rules, in executable form: which results of a call the specification allows.
 *
 * The model cannot see which allocator of a fallback chain served a block, nor what a pool charges
 * for it. So it keeps, for each block, every allocator that may have served it, counts against a
 * pool only what is certainly there, and demands success only where the subject itself has shown
 * that it is possible. It calls no routine and reads no block. It is not thread-safe.
 */
#ifndef HARNESS_SCENARIO_MODEL_MODEL_H
#define HARNESS_SCENARIO_MODEL_MODEL_H

#include "harness/scenario/model/violation.h"

/* No address space is this large. */
#define IMPOSSIBLE_SIZE ((size_t)1 << 58)

/* Those who may share a pool, for each value of the access trait that divides one. */
struct pool_scope {
    unsigned group;
    unsigned team;
    unsigned thread;
};

struct model_allocator {
    bool refused; /* It then stands for omp_default_mem_alloc. */
    enum constant access;
    enum constant fallback;
    unsigned next; /* Where a failed request goes, or SLOT_NULL. */
    size_t pool;   /* SIZE_MAX without the trait. */
    size_t alignment;
    bool read_only;
    bool ordinary;          /* Nothing but default memory is needed to serve from it. */
    bool says_default;      /* Some trait was given as omp_atv_default. */
    uint64_t traits_hash;   /* Equal for allocators that differ in their fallback alone. */
    uint64_t serial;        /* Tells it from all that have had its slot. */
    enum rule_id last_loss; /* The rule that was last to give it room back, if any. */
};

struct model_block {
    uintptr_t address; /* 0 while the name stands for no block. */
    size_t size;
    unsigned asked;
    slot_set servers;
    struct pool_scope pool_scope;
    unsigned task;
    bool read_only;
    bool owner_unclear;    /* Only the null handle is certain to be right for releasing it. */
    bool orphaned;         /* Its thread has exited. */
    bool bystander;        /* An allocator was destroyed while it was live. */
    bool likely_fell_back; /* For naming a rule only. */
    bool disputed;         /* It came with a violation, so it may be anywhere. */
};

/* A request that an allocator with these traits has served. */
struct known_fit {
    uint64_t traits_hash;
    uint64_t circumstances;
    size_t size;
    size_t alignment;
    size_t hops; /* The fallbacks that led the request there. */
};

enum { KNOWN_FITS_MAX = 64 };

struct live_blocks {
    size_t blocks;
    size_t bytes;
    size_t disputed;
    slot_set occupied;                /* The allocators that may hold a block. */
    size_t bytes_in[ALLOCATOR_SLOTS]; /* The most that each may hold. */
};

struct model {
    struct violations *violations;
    bool concurrent;            /* Calls overlap, so that the model sees them late. */
    bool pools_promise_no_room; /* As in struct omp_api. */
    unsigned defaults[TASK_COUNT];
    enum rule_id default_rule[TASK_COUNT]; /* Why each default has its value. */
    struct model_allocator allocators[ALLOCATOR_SLOTS];
    struct known_fit known_fits[KNOWN_FITS_MAX];
    size_t known_fit_count;
    uint64_t creations;
    struct live_blocks live;
    unsigned block_limit; /* No slot from here on has been used. */
    struct model_block blocks[BLOCK_SLOTS];
    uint16_t by_address[BLOCK_SLOTS]; /* The slots of the live blocks. */
};

/* One call of a routine that hands out a block. */
struct model_request {
    const struct scenario_step *step;
    size_t index;
    unsigned task;
    struct pool_scope pool_scope;

    /* Filled in by model_begin. */
    size_t size;
    struct model_block old; /* The block that is being resized. */
    unsigned asked;
    slot_set chain;
    unsigned last;       /* The end of the chain. */
    slot_set able;       /* Those that are not ruled out from serving it. */
    slot_set must_serve; /* Those that have to, if it reaches them and no fault fires. */
    slot_set shown;      /* Those that have to because of a known fit. */
};

/* Which faults fired during a call. */
enum faults_fired {
    FIRED_NONE,
    FIRED_SPECIAL, /* Only at points that default memory does without, such as HBW. */
    FIRED_GENERAL,
};

struct answer {
    uintptr_t address;
    enum faults_fired fired;
    size_t room; /* From the address to the end of the back end's block; SIZE_MAX if unknown. */
    bool memory_is_short; /* After a NULL: omp_default_mem_alloc refuses that size as well. */
};

void model_start(struct model *model, struct violations *violations);

/* The allocator that a slot stands for; for SLOT_NULL, the default of that task. */
unsigned model_resolve(const struct model *model, unsigned slot, unsigned task);

void model_create(struct model *model, const struct scenario_step *step, size_t index, bool granted,
                  enum faults_fired fired);
void model_destroy(struct model *model, unsigned slot);
void model_set_default(struct model *model, const struct scenario_step *step, unsigned task);
void model_open_region(struct model *model, bool concurrent);
void model_close_region(struct model *model);
void model_exit_thread(struct model *model, unsigned task);

/* Before the call: the block is gone from then on. */
struct model_block model_release(struct model *model, const struct scenario_step *step,
                                 unsigned task);

/* Before the call. */
void model_begin(struct model *model, struct model_request *request);

/* Whether abort_fb may end the program in this call. */
bool model_may_abort(const struct model *model, const struct model_request *request,
                     bool faults_armed);

/* Whether a NULL would be a violation, unless memory is short. Worth asking before a control. */
bool model_needs_control(const struct model_request *request, enum faults_fired fired);

/* After the call. The step's name then stands for the new block, the old one, or none. */
void model_finish(struct model *model, const struct model_request *request,
                  const struct answer *answer);

#endif
