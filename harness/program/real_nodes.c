#include "harness/program/real_nodes.h"

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/base/resources.h"
#include "harness/shared/record/holders.h"
#include "harness/shared/record/placing.h"

#include <signal.h>
#include <string.h>
#include <sys/param.h>

enum {
    COUNTERS_MAX = 16384,
    STRAY_BYTES = 2 << 20, /* Counters lag, and the kernel has pages of its own. */
    SHARE_LEFT_WHEN_FULL = 4,
    NAP_MICROSECONDS = 2000,
    NAPS_FOR_A_DEATH = 100,
};

static void read_node(struct real_node *node, unsigned number)
{
    AUTO_FREE char *meminfo = format_string("/sys/devices/system/node/node%u/meminfo", number);
    AUTO_FREE char *numastat = format_string("/sys/devices/system/node/node%u/numastat", number);
    char text[COUNTERS_MAX];

    file_read_start(meminfo, text, sizeof(text));
    node->used = (number_after(text, " AnonPages:") + number_after(text, " Shmem:")) * KIB;
    node->free = number_after(text, " MemFree:") * KIB;
    file_read_start(numastat, text, sizeof(text));
    node->spills = number_after(text, "numa_foreign ");
    node->handed_out = number_after(text, "numa_hit ");
}

/* On a busy machine, a process may fill a node and be killed between two readings. */
static void read_node_again(struct real_node *node, unsigned number)
{
    const struct real_node before = *node;

    read_node(node, number);

    const uint64_t taken = (node->handed_out - before.handed_out) * kernel_page_size();
    node->least_free = MIN(node->least_free, node->free);
    node->dips[1] = node->dips[0];
    node->dips[0] = before.free - MIN(before.free, taken);
}

void real_nodes_start(struct real_nodes *nodes, struct record *record, const struct record_run *run)
{
    *nodes = (struct real_nodes){ .stranger = { record, NULL },
                                  .run = record_ref_of(record, run),
                                  .kills = resources_memory_kills() };
    EACH_NODE (number, record->shape.hbw) {
        struct real_node *node = &nodes->node[number];

        read_node(node, number);
        node->least_free = node->dips[0] = node->free;
        node->used_at_start = node->used;
        node->spills_at_start = node->spills;
    }
}

/* NULL if the record is full. */
static struct record_site *site_of_stranger(struct real_nodes *nodes)
{
    struct holder *stranger = &nodes->stranger;
    struct record *record = stranger->record;

    if (stranger->process == NULL) {
        stranger->process = record_allocate(record, sizeof(*stranger->process));
        if (stranger->process == NULL)
            return NULL;
        *stranger->process =
            (struct record_process){ .next = record->processes,
                                     .run = nodes->run,
                                     .program = record_intern(record, "unseen processes"),
                                     .rank = -1,
                                     .ended = true,
                                     .exited = true,
                                     .reached_hbw = true };
        record->processes = record_ref_of(record, stranger->process);
    }
    return record_at(record, area_site(stranger, AREA_MAPPING));
}

/* A dip overlooks what was freed meanwhile, so it counts only just before a kill. */
static uint64_t least_room(const struct real_node *node)
{
    return MIN(node->least_free, MIN(node->dips[0], node->dips[1]));
}

/* NODES_MAX if none has been close to full. */
static unsigned fullest_node(const struct real_nodes *nodes)
{
    const struct shape *shape = &nodes->stranger.record->shape;
    unsigned fullest = NODES_MAX;

    EACH_NODE (number, shape->hbw) {
        const uint64_t left = least_room(&nodes->node[number]);

        if (left < shape->node[number].size / SHARE_LEFT_WHEN_FULL &&
            (fullest == NODES_MAX || left < least_room(&nodes->node[fullest])))
            fullest = number;
    }
    return fullest;
}

static struct record_process *first_dead(const struct real_nodes *nodes)
{
    const struct record *record = nodes->stranger.record;

    RECORD_EACH (struct record_process, process, record, record->holders, next_holder) {
        if (process->run == nodes->run && holder_has_gone(process))
            return process;
    }
    return NULL;
}

static void note_death(const struct holder *holder, int signal, unsigned node,
                       const struct record_site *site)
{
    holder->process->signal = signal;
    holder->record->cut_short = true;
    account_add_unserved(holder->record, node, kernel_page_size());
    account_note_exhaustion(holder, signal == SIGBUS ? OUTCOME_SIGBUS : OUTCOME_SIGKILL, node,
                            site);
}

/* The kernel says neither whom it killed nor for which write. The last one seen is likely. */
static void account_for_kill(struct real_nodes *nodes)
{
    struct record *record = nodes->stranger.record;
    const unsigned node = fullest_node(nodes);

    if (node == NODES_MAX) {
        nodes->lacked_ordinary_memory = true;
        return;
    }
    for (int naps = 0; naps < NAPS_FOR_A_DEATH && record->holders != 0 && !first_dead(nodes);
         naps++)
        usleep(NAP_MICROSECONDS);

    const struct holder dead = { record, first_dead(nodes) };
    if (dead.process != NULL && dead.process->reached_hbw) {
        note_death(&dead, SIGKILL, node, record_at(record, dead.process->latest_site));
        holder_retire(&dead);
    } else if (nodes->node[node].unseen > 0) {
        note_death(&nodes->stranger, SIGKILL, node, site_of_stranger(nodes));
    }
}

void real_nodes_read(struct real_nodes *nodes)
{
    struct record *record = nodes->stranger.record;
    struct holder dead = { record, first_dead(nodes) };
    const uint64_t kills = resources_memory_kills(); /* First, so that the nodes show the cause. */

    EACH_NODE (number, record->shape.hbw)
        read_node_again(&nodes->node[number], number);
    for (; nodes->kills < kills; nodes->kills++)
        account_for_kill(nodes);

    /* One that died after the kills were counted has to wait for the next reading. */
    if (dead.process == NULL || dead.process->ended)
        return;
    if (dead.process->signal == SIGBUS && holder_awaits_huge_page(&dead))
        note_death(&dead, SIGBUS, node_from(record->shape.hbw, 0),
                   record_at(record, dead.process->latest_site));
    holder_write_off(&dead);
}

static void add_unseen_use(struct real_nodes *nodes, unsigned number)
{
    const struct record *record = nodes->stranger.record;
    struct real_node *node = &nodes->node[number];
    const uint64_t known = node->used_at_start + record->memories[number].in_use - node->unseen;
    const uint64_t excess = node->used > known ? node->used - known : 0;

    /* A followed process gives its pages back a moment before the kernel does. */
    uint64_t unseen = known < node->used_at_start + STRAY_BYTES && node->unseen > 0
                          ? excess
                          : MIN(excess, node->last_excess);
    node->last_excess = excess;
    if (unseen < STRAY_BYTES)
        unseen = 0;
    if (unseen == node->unseen)
        return;

    struct record_site *site = site_of_stranger(nodes);
    if (site == NULL)
        return;
    account_add(&nodes->stranger, site,
                &(struct placement){ (uint8_t)number, (uint8_t)number, 1, OUTCOME_SIGKILL },
                (int64_t)(unseen - node->unseen));
    node->unseen = unseen;
}

static void add_unseen_spills(struct real_nodes *nodes, unsigned number)
{
    const struct real_node *node = &nodes->node[number];
    const uint64_t spilled = (node->spills - node->spills_at_start) * kernel_page_size();

    if (node->unseen == 0 || spilled < STRAY_BYTES)
        return;

    struct record_site *site = site_of_stranger(nodes);
    account_note_exhaustion(&nodes->stranger, OUTCOME_SPILL, number, site);
    if (site != NULL)
        site->spilled_bytes = spilled;

    /* The kernel's count includes the spills of followed processes. */
    struct record *record = nodes->stranger.record;
    if (spilled > record->account.elsewhere)
        account_add_unserved(record, number, spilled - record->account.elsewhere);
}

void real_nodes_add_unseen(struct real_nodes *nodes)
{
    EACH_NODE (number, nodes->stranger.record->shape.hbw) {
        add_unseen_use(nodes, number);
        add_unseen_spills(nodes, number);
    }
}
