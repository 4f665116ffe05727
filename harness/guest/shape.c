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

static struct shape plain_shape(const struct machine_choice *choice)
{
    struct shape shape = { .nodes = node_bit(0),
                           .node[0] = { .size = MEMORY_MIN, .distances = { DISTANCE_LOCAL } } };

    for (unsigned processor = usable_processors(OWN_PROCESSORS_MAX); processor-- > 0;)
        processors_add(&shape.node[0].processors, processor);
    if (choice->hbw != 0)
        nodes_add_hbw(&shape, choice->hbw != HBW_NOT_CHOSEN ? choice->hbw : GUEST_DEFAULT_HBW);
    return shape;
}

static struct shape described_shape(const struct machine_choice *choice)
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
    return *shape;
}

static bool is_from_zero_on(node_mask nodes)
{
    return (nodes & (nodes + 1)) == 0;
}

/* Linux numbers processors without gaps, and nodes in the order of their first processors. */
static bool can_keep_processors(const struct shape *shape)
{
    const struct processor_set all = nodes_processors(shape);
    node_mask seen = 0;

    EACH_PROCESSOR(processor, &all)
    {
        seen |= node_bit(node_having(shape, processor));
        if (!is_from_zero_on(seen))
            return false;
    }
    return processors_count(&all) == processors_span(&all);
}

static void choose_processors(struct shape *shape, unsigned wanted)
{
    const struct processor_set all = nodes_processors(shape);
    const unsigned nodes = nodes_count_of(nodes_with_processors(shape));
    const unsigned described = processors_count(&all);
    const unsigned count = wanted != 0                             ? wanted
                           : described <= DESCRIBED_PROCESSORS_MAX ? described
                                                                   : MAX(OWN_PROCESSORS_MAX, nodes);

    if (count < nodes || count > PROCESSORS_MAX)
        give_up(EXIT_BAD_INPUT,
                "--vm-cpus must be from %u, which is one for each node that has "
                "processors, to %d",
                nodes, PROCESSORS_MAX);
    if (count == described && can_keep_processors(shape))
        return;
    if (wanted == 0)
        complain("the guest has %u of the %u processors, numbered anew; --vm-cpus gives it more",
                 count, described);
    EACH_NODE (node, shape->nodes)
        shape->node[node].processors = (struct processor_set){ 0 };
    for (unsigned processor = 0; processor < count; processor++)
        processors_add(&shape->node[processor * nodes / count].processors, processor);
}

/* The host pays only for the pages that are touched, so the default leaves room for any spill. */
static void choose_sizes(struct shape *shape, size_t memory)
{
    const node_mask ordinary = nodes_with_memory(shape) & ~shape->hbw;
    const size_t count = nodes_count_of(ordinary);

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

struct shape guest_shape(const struct guest *guest)
{
    const struct machine_choice *choice = &guest->machine;
    struct shape shape = choice->file != NULL ? described_shape(choice) : plain_shape(choice);

    if (!is_from_zero_on(shape.nodes) || !is_from_zero_on(nodes_with_processors(&shape)))
        give_up(EXIT_BAD_INPUT,
                "--vm cannot boot %s: a guest numbers its nodes from 0 without gaps, and those "
                "with processors first. Number them so, or leave out --vm",
                choice->file);
    choose_processors(&shape, guest->cpus);
    choose_sizes(&shape, guest->memory);
    return shape;
}
