#include "harness/shim/capacity/migration.h"

#include "harness/shared/record/audit.h"
#include "harness/shared/record/holders.h"
#include "harness/shared/record/mappings.h"
#include "harness/shared/record/placing.h"
#include "harness/shared/record/policy.h"
#include "harness/shim/capacity/threads.h"
#include "harness/shim/capacity/transaction.h"

#include <errno.h>
#include <numaif.h>
#include <signal.h>
#include <sys/syscall.h>

long migration_check_flags(unsigned flags)
{
    if ((flags & ~(unsigned)(MPOL_MF_MOVE | MPOL_MF_MOVE_ALL)) != 0)
        return -EINVAL;
    return (flags & MPOL_MF_MOVE_ALL) != 0 && !kernel_lets_move_all() ? -EPERM : 0;
}

struct mover mover_start(const struct holder *holder, unsigned flags)
{
    holders_bury(holder->record, own.process); /* What they held is room, and no longer shared. */
    return (struct mover){ .holder = holder,
                           .moves_all = (flags & MPOL_MF_MOVE_ALL) != 0,
                           .residency = residency_open(holder->process->pid),
                           .start = UINTPTR_MAX };
}

void mover_end(const struct mover *mover)
{
    residency_close(&mover->residency);
}

static enum presence presence_at(struct mover *mover, uintptr_t address)
{
    const uintptr_t start = chunk_start(address);

    if (start != mover->start)
        residency_read(&mover->residency, start, CHUNK_PAGES, mover->presences);
    mover->start = start;
    return mover->presences[(address - start) / kernel_page_size()];
}

unsigned mover_node_of(struct mover *mover, struct page *page, uintptr_t address)
{
    const struct page *contents = page_contents(mover->holder->record, page);

    if (contents->state != PAGE_PLACED ||
        (page->state == PAGE_COMMON && presence_at(mover, address) == ABSENT))
        return NODES_MAX;
    return contents->node;
}

bool mover_may_move(struct mover *mover, struct page *page, uintptr_t address)
{
    page_adopt(mover->holder, page);
    if (mover->moves_all || (page->state == PAGE_PLACED && (page->flags & PAGE_INHERITED) == 0))
        return true;
    return presence_at(mover, address) == OWNED || presence_at(mover, address) == BORROWED_ALONE;
}

/* The kernel takes back offered pages to make room, and this page may be one of them. */
static bool move_to(const struct holder *holder, struct page *page, unsigned node)
{
    while (!page_move(holder, page, node)) {
        if (!audit_nodes(holder, node_bit(node)))
            return false;
    }
    return true;
}

/* To read a process's page map takes the same right as to move its pages. */
static bool may_inspect(pid_t pid)
{
    const struct residency residency = residency_open(pid);
    const bool is_denied = residency.pagemap < 0 && errno == EACCES;

    residency_close(&residency);
    return !is_denied;
}

static long find_holder(pid_t pid, struct holder *holder)
{
    if (thread_find(pid, holder) != NULL)
        return holder->process == own.process || may_inspect(holder->process->pid) ? 0 : -EPERM;
    return pid > 0 && (kill(pid, 0) == 0 || errno == EPERM) ? -EPERM : -ESRCH;
}

static void look_at_holder(const struct holder *holder, enum effort effort)
{
    struct process_stats stats;

    if (holder->process == own.process) {
        transaction_join();
        transaction_look(effort);
    } else if (kernel_process_stats(holder->process->pid, &stats)) {
        transaction_look(IF_FAULTED); /* Our own writes met the room as it was before the move. */
        holder_join(holder);
        look_at(holder, stats.faults, effort);
    }
}

/* NULL unless it is placed. */
static struct page *placed_page(const struct holder *holder, uintptr_t address)
{
    struct page *page = page_at(holder, address);

    if (page == NULL || page->state == PAGE_UNKNOWN)
        return NULL;
    if (page_contents(holder->record, page)->state == PAGE_UNTOUCHED)
        look_at_range(holder, (struct range){ address, 1 });
    return page_contents(holder->record, page)->state == PAGE_PLACED ? page : NULL;
}

/* Containers often forbid the call that would tell why a page is missing. */
static int presence_status(const struct holder *holder, uintptr_t address)
{
    enum presence presence = ABSENT;
    int status = 0;

    if (kernel_call(SYS_move_pages, holder->process->pid, 1, (long)&address, 0, (long)&status, 0) ==
        0)
        return status < 0 ? status : 0;

    const struct residency residency = residency_open(holder->process->pid);
    residency_read(&residency, address & ~(kernel_page_size() - 1), 1, &presence);
    residency_close(&residency);
    return presence != ABSENT ? 0 : -ENOENT;
}

/* What the model does not place lies where the process runs. */
static int node_of(const struct holder *holder, uintptr_t address, const int *real_status)
{
    struct page *page = page_at(holder, address);
    const struct record_thread *thread = holder->process == own.process
                                             ? thread_own()
                                             : record_at(holder->record, holder->process->threads);

    /* Another process may have written a shared page that this one has yet to touch. */
    if (page != NULL && (page->state == PAGE_PLACED || page->state == PAGE_FORKED))
        return page_contents(holder->record, page)->node;

    const int status = real_status != NULL ? *real_status : presence_status(holder, address);
    if (status < 0)
        return status;
    page = placed_page(holder, address);
    const struct shape *shape = &holder->record->shape;
    return page != NULL ? page_contents(holder->record, page)->node
                        : (int)node_nearest(shape, thread->home, nodes_allowed(shape));
}

int migration_node_of(uintptr_t address)
{
    if (own.process->is_holder)
        look_at_holder(&own, IF_FAULTED);
    return node_of(&own, address, NULL);
}

/* Pages that may end up in HBW have to be followed first. */
static void follow_whole(const struct holder *holder)
{
    holder->process->is_followed_whole = true;
    look_at_holder(holder, THOROUGHLY);
}

static void follow_listed(const struct holder *holder, struct page_list list)
{
    uintptr_t lowest = UINTPTR_MAX;
    uintptr_t highest = 0;

    look_at_holder(holder, IF_FAULTED);
    for (size_t i = 0; i < list.count; i++) {
        const uintptr_t address = (uintptr_t)list.pages[i] & ~(kernel_page_size() - 1);
        const struct page *page = page_at(holder, address);

        if (page == NULL || page->state == PAGE_UNKNOWN) {
            lowest = address < lowest ? address : lowest;
            highest = address > highest ? address : highest;
        }
    }
    if (lowest > highest)
        return;

    const struct range range = { lowest, highest - lowest + kernel_page_size() };
    if (range.size / kernel_page_size() > 2 * list.count + CHUNK_PAGES) {
        follow_whole(holder);
        return;
    }
    mappings_follow(holder, range);
    look_at_range(holder, range);
}

static long move_listed(const struct holder *holder, struct page_list list, unsigned flags)
{
    follow_listed(holder, list);

    AUTO_MOVER struct mover mover = mover_start(holder, flags);
    for (size_t i = 0; i < list.count; i++) {
        const uintptr_t address = (uintptr_t)list.pages[i];
        const unsigned target = (unsigned)list.targets[i];

        if (target >= NODES_MAX || (nodes_allowed(&holder->record->shape) & node_bit(target)) == 0)
            return -ENODEV;

        const int node = node_of(holder, address, NULL);
        struct page *page = node >= 0 ? placed_page(holder, address) : NULL;
        if (node < 0 || node == (int)target)
            list.statuses[i] = node;
        else if (page == NULL || !mover_may_move(&mover, page, address))
            list.statuses[i] = -EACCES;
        else if (move_to(holder, page, target))
            list.statuses[i] = (int)target;
        else
            return -ENOMEM;
    }
    return 0;
}

static bool is_readable(const void *array, size_t count, size_t size)
{
    return count <= SIZE_MAX / 2 / size && kernel_has_mapped((uintptr_t)array, count * size);
}

long model_move_pages(pid_t pid, struct page_list list, unsigned flags)
{
    struct holder holder;
    long error = migration_check_flags(flags);

    if (error == 0)
        error = find_holder(pid, &holder);
    if (error != 0 || list.count == 0)
        return error;
    if (!is_readable(list.pages, list.count, sizeof(*list.pages)) ||
        !is_readable(list.statuses, list.count, sizeof(*list.statuses)) ||
        (list.targets != NULL && !is_readable(list.targets, list.count, sizeof(*list.targets))))
        return -EFAULT;
    if (list.targets != NULL)
        return move_listed(&holder, list, flags);
    if (holder.process->is_holder)
        look_at_holder(&holder, IF_FAULTED);

    const bool has_real_statuses =
        kernel_call(SYS_move_pages, holder.process->pid, (long)list.count, (long)list.pages, 0,
                    (long)list.statuses, 0) == 0;
    for (size_t i = 0; i < list.count; i++)
        list.statuses[i] = node_of(&holder, (uintptr_t)list.pages[i],
                                   has_real_statuses ? &list.statuses[i] : NULL);
    return 0;
}

/* The first of one mask goes to the first of the other, and so on. */
static unsigned destination_of(unsigned node, node_mask from, node_mask to)
{
    const bool stays =
        __builtin_popcountll(from) != __builtin_popcountll(to) && (to & node_bit(node)) != 0;

    if ((from & node_bit(node)) == 0 || stays)
        return node;
    return node_by_turn(to, (unsigned)__builtin_popcountll(from & (node_bit(node) - 1)));
}

/* As in the kernel, a node is emptied before another is emptied into it, if that can be. */
static unsigned next_to_empty(node_mask left, node_mask from, node_mask to)
{
    unsigned chosen = NODES_MAX;

    EACH_NODE (node, left) {
        const unsigned destination = destination_of(node, from, to);

        if (destination == node)
            continue;
        chosen = node;
        if ((left & node_bit(destination)) == 0)
            break;
    }
    return chosen;
}

struct emptying {
    struct mover mover;
    unsigned node;
    unsigned destination;
    bool is_full;
};

static void empty_mapping(struct range range, void *context)
{
    struct emptying *emptying = context;
    struct mover *mover = &emptying->mover;

    for (struct page_walk walk = page_walk(mover->holder, range);
         !emptying->is_full && page_walk_next(&walk);) {
        if (mover_node_of(mover, walk.page, walk.address) == emptying->node &&
            mover_may_move(mover, walk.page, walk.address))
            emptying->is_full = !move_to(mover->holder, walk.page, emptying->destination);
    }
}

/* The lowest addresses go first, and so get what room there is. */
static bool empty_node(const struct holder *holder, unsigned node, unsigned destination)
{
    const unsigned flags = kernel_lets_move_all() ? MPOL_MF_MOVE_ALL : MPOL_MF_MOVE;
    struct emptying emptying = { mover_start(holder, flags), node, destination, false };

    mappings_each(holder, empty_mapping, &emptying);
    mover_end(&emptying.mover);
    return !emptying.is_full;
}

long model_migrate_pages(pid_t pid, struct user_mask from, struct user_mask to)
{
    const node_mask all = nodes_allowed(&own.record->shape);
    struct named_nodes old;
    struct named_nodes new;
    struct holder holder;
    long error = mask_read(from, &old);

    if (error != 0 || (error = mask_read(to, &new)) != 0 ||
        (error = find_holder(pid, &holder)) != 0)
        return error;
    if (((new.nodes & ~all) != 0 || new.has_far_nodes) && !kernel_lets_move_all())
        return -EPERM;
    if ((new.nodes &= all) == 0)
        return -EINVAL;

    follow_whole(&holder);
    for (node_mask left = old.nodes;;) {
        const unsigned node = next_to_empty(left, old.nodes, new.nodes);

        if (node == NODES_MAX)
            return 0;
        if (!empty_node(&holder, node, destination_of(node, old.nodes, new.nodes)))
            return -ENOMEM;
        left &= ~node_bit(node);
    }
}

void migration_catch_up(pid_t pid, const struct page_list *list)
{
    struct holder holder;

    if (thread_find(pid, &holder) == NULL)
        return;
    if (list != NULL) {
        follow_listed(&holder, *list);
        for (size_t i = 0; i < list->count; i++)
            look_for_moves(&holder, (struct range){ (uintptr_t)list->pages[i], 1 });
        return;
    }
    follow_whole(&holder);
    RECORD_EACH (const struct chunk, chunk, own.record, holder.process->chunks, next)
        look_for_moves(&holder, chunk_range(chunk));
}
