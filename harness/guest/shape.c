#include "harness/guest/shape.h"

#include "harness/base/child.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/guest/protocol/command.h"

#include <sys/param.h>

/* Each processor of a guest adds to the time that it takes to boot. */
enum { OWN_PROCESSORS_MAX = 4, DESCRIBED_PROCESSORS_MAX = 8 };

static const size_t HBW_MIN = 16 * MIB, MEMORY_MIN = 256 * MIB, NODE_MAX = 256 * GIB;
static const size_t DESCRIBED_HBW_MAX = 4 * GIB;

static void check_size(const char *what, size_t size, size_t least)
{
    if (size < least || size > NODE_MAX)
        give_up(EXIT_BAD_INPUT, "a guest's %s must be from %s to %s, not %s", what,
                size_text(least).text, size_text(NODE_MAX).text, size_text(size).text);
}

static struct description plain_machine(const struct machine_choice *choice)
{
    struct shape shape = { .nodes = node_bit(0),
                           .node[0] = { .size = MEMORY_MIN, .distances = { DISTANCE_LOCAL } } };

    for (unsigned processor = usable_processors(OWN_PROCESSORS_MAX); processor-- > 0;)
        processors_add(&shape.node[0].processors, processor);
    if (choice->hbw != 0)
        nodes_add_hbw(&shape, choice->hbw != HBW_NOT_CHOSEN ? choice->hbw : GUEST_DEFAULT_HBW);
    return (struct description){ .shape = shape };
}

static struct description described_machine(const struct machine_choice *choice)
{
    struct description description;
    struct shape *shape = &description.shape;
    bool is_too_large = false;
    char *error = NULL;

    if (!choice_describe(choice, &description, &error))
        give_up(EXIT_BAD_INPUT, "%s", error);
    EACH_NODE (node, shape->hbw)
        is_too_large |= choice->hbw == HBW_NOT_CHOSEN && shape->node[node].size > DESCRIBED_HBW_MAX;
    if (is_too_large) {
        complain("each HBW node of the guest has %s; --hbw chooses another size",
                 size_text(GUEST_DEFAULT_HBW).text);
        nodes_resize_hbw(shape, GUEST_DEFAULT_HBW);
    }
    shape->nodes = nodes_with_memory(shape) | nodes_with_processors(shape);
    return description;
}

static bool is_from_zero_on(node_mask nodes)
{
    return (nodes & (nodes + 1)) == 0;
}

/* A guest's are numbered without gaps, and socket by socket. */
static bool can_keep_processors(const struct shape *shape)
{
    const struct processor_set all = nodes_processors(shape);
    bool is_in_order = processors_count(&all) == processors_span(&all);

    for (unsigned next = 1; is_in_order && next < processors_span(&all); next++)
        is_in_order = node_having(shape, next) >= node_having(shape, next - 1);
    return is_in_order;
}

/* Each node stays in its socket. */
static void deal_processors(struct description *machine, unsigned count)
{
    struct shape *shape = &machine->shape;
    const unsigned nodes = nodes_count_of(nodes_with_processors(shape));
    uint16_t packages[NODES_MAX] = { 0 };

    for (unsigned node = 0; node < nodes; node++) {
        packages[node] = machine->seats.package[processors_span(&shape->node[node].processors) - 1];
        shape->node[node].processors = (struct processor_set){ 0 };
    }
    for (unsigned processor = 0; processor < count; processor++) {
        processors_add(&shape->node[processor * nodes / count].processors, processor);
        machine->seats.package[processor] = packages[processor * nodes / count];
    }
}

static void choose_processors(struct description *machine, unsigned wanted)
{
    const struct processor_set all = nodes_processors(&machine->shape);
    const unsigned nodes = nodes_count_of(nodes_with_processors(&machine->shape));
    const unsigned described = processors_count(&all);

    if (wanted != 0 && (wanted < nodes || wanted > PROCESSORS_MAX))
        give_up(EXIT_BAD_INPUT,
                "--vm-cpus must be from %u, which is one for each node that has processors, to %d",
                nodes, PROCESSORS_MAX);
    if ((wanted != 0 ? wanted == described : described <= DESCRIBED_PROCESSORS_MAX) &&
        can_keep_processors(&machine->shape))
        return;
    if (wanted == 0) {
        wanted = roundup(OWN_PROCESSORS_MAX, MAX(nodes, 1));
        complain("the guest has %u processors, numbered node by node; --vm-cpus chooses how many",
                 wanted);
    }
    deal_processors(machine, wanted);
}

/* The host pays only for the pages that are touched, so the default leaves room for any spill. */
static void choose_sizes(struct shape *shape, size_t memory)
{
    const node_mask ordinary = shape->nodes & ~shape->hbw;
    const size_t count = nodes_count_of(ordinary);

    /* Otherwise Linux rejects the whole table of speeds that QEMU makes. */
    if (nodes_with_memory(shape) != shape->nodes)
        complain("in the guest, every node with processors has memory too");
    EACH_NODE (node, shape->hbw)
        check_size("HBW node", shape->node[node].size, count > 0 ? HBW_MIN : MEMORY_MIN);
    if (memory != 0)
        check_size("ordinary memory", memory, MEMORY_MIN);
    else
        memory = MAX(2 * GIB, count * GIB / 2) + nodes_size(shape, shape->hbw);
    EACH_NODE (node, ordinary)
        shape->node[node].size = memory / MAX(count, 1);
    EACH_NODE (node, shape->nodes)
        shape->node[node].size = roundup(shape->node[node].size, COMMAND_HUGE_PAGE_SIZE);
}

struct description guest_describe(const struct guest *guest)
{
    const struct machine_choice *choice = &guest->machine;
    struct description machine =
        choice->file != NULL ? described_machine(choice) : plain_machine(choice);

    if (!is_from_zero_on(machine.shape.nodes) ||
        !is_from_zero_on(nodes_with_processors(&machine.shape)))
        give_up(EXIT_BAD_INPUT,
                "--vm cannot boot %s: a guest numbers its nodes from 0 without gaps, and those "
                "with processors first. Number them so, or leave out --vm",
                choice->file);
    choose_processors(&machine, guest->cpus);
    choose_sizes(&machine.shape, guest->memory);
    return machine;
}
