#include "harness/topology/nodes.h"

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/shared/view.h"

#include <string.h>
#include <unistd.h>

node_mask nodes_with_processors(const struct shape *shape)
{
    node_mask nodes = 0;

    EACH_NODE (node, shape->nodes)
        nodes |= processors_count(&shape->node[node].processors) > 0 ? node_bit(node) : 0;
    return nodes;
}

node_mask nodes_with_memory(const struct shape *shape)
{
    node_mask nodes = 0;

    EACH_NODE (node, shape->nodes)
        nodes |= shape->node[node].size > 0 ? node_bit(node) : 0;
    return nodes;
}

struct processor_set nodes_processors(const struct shape *shape)
{
    struct processor_set all = { 0 };

    EACH_NODE (node, shape->nodes)
        for (size_t i = 0; i < COUNT_OF(all.words); i++)
            all.words[i] |= shape->node[node].processors.words[i];
    return all;
}

unsigned node_having(const struct shape *shape, unsigned processor)
{
    unsigned node = 0;

    while (!processor_is_in(&shape->node[node].processors, processor))
        node++;
    return node;
}

uint64_t nodes_size(const struct shape *shape, node_mask nodes)
{
    uint64_t total = 0;

    EACH_NODE (node, nodes)
        if (__builtin_add_overflow(total, shape->node[node].size, &total))
            return CAPACITY_UNLIMITED;
    return total;
}

node_mask node_initiators(const struct shape *shape, unsigned node)
{
    const node_mask candidates = nodes_with_processors(shape);
    node_mask nearest = 0;
    unsigned shortest = UINT8_MAX;

    if ((candidates & node_bit(node)) != 0)
        return node_bit(node);
    EACH_NODE (from, candidates) {
        const unsigned distance = shape->node[from].distances[node];

        if (distance <= shortest) {
            nearest = (distance == shortest ? nearest : 0) | node_bit(from);
            shortest = distance;
        }
    }
    return nearest;
}

struct node_speed node_speed(const struct shape *shape, unsigned node)
{
    if ((shape->hbw & node_bit(node)) != 0)
        return (struct node_speed){ 400, 100 };
    if (processors_count(&shape->node[node].processors) > 0)
        return (struct node_speed){ 100, 80 };
    return (struct node_speed){ 30, 250 };
}

/* The size of real ordinary memory limits nothing, and a hypervisor may change it at any time. */
bool nodes_are_alike(const struct shape *a, const struct shape *b)
{
    bool are_alike =
        a->nodes == b->nodes && a->hbw == b->hbw && a->invents_processors == b->invents_processors;

    EACH_NODE (node, a->nodes) {
        const struct shape_node *x = &a->node[node], *y = &b->node[node];
        const bool size_counts = a->invents_processors || (a->hbw & node_bit(node)) != 0;

        are_alike &= (x->size == y->size || !size_counts) &&
                     memcmp(&x->processors, &y->processors, sizeof x->processors) == 0 &&
                     memcmp(x->distances, y->distances, sizeof x->distances) == 0;
    }
    return are_alike;
}

bool nodes_add_hbw(struct shape *shape, uint64_t size)
{
    const unsigned added = nodes_last(shape->nodes) + 1;

    if (added == NODES_MAX)
        return false;
    EACH_NODE (node, shape->nodes)
        shape->node[node].distances[added] = shape->node[added].distances[node] = DISTANCE_REMOTE;
    shape->node[added].distances[added] = DISTANCE_LOCAL;
    shape->node[added].size = size;
    shape->nodes |= node_bit(added);
    shape->hbw |= node_bit(added);
    return true;
}

void nodes_resize_hbw(struct shape *shape, uint64_t size)
{
    EACH_NODE (node, shape->hbw)
        shape->node[node].size = size;
}

struct node_file {
    char text[4096]; /* Empty if there is no such file. */
};

static struct node_file read_node_file(unsigned node, const char *name)
{
    AUTO_FREE char *path = format_string(SYSTEM_NODES "/node%u/%s", node, name);
    struct node_file file;

    file_read_start(path, file.text, sizeof file.text);
    return file;
}

static void read_real_node(struct shape *shape, unsigned node)
{
    const struct node_file sizes = read_node_file(node, "meminfo");
    const struct node_file processors = read_node_file(node, "cpulist");
    struct node_file distances = read_node_file(node, "distance");
    char *rest = distances.text;

    shape->node[node].size = number_after(sizes.text, "MemTotal:") * KIB;
    list_parse(processors.text, PROCESSORS_MAX, &shape->node[node].processors, NULL);
    EACH_NODE (to, shape->nodes)
        shape->node[node].distances[to] = (uint8_t)strtoul(rest, &rest, 10);
}

/* For a kernel or a sandbox that tells nothing of nodes. */
static struct shape one_node(void)
{
    struct shape shape = { .nodes = node_bit(0), .node[0].distances[0] = DISTANCE_LOCAL };
    const long count = sysconf(_SC_NPROCESSORS_CONF);

    shape.node[0].size = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    for (unsigned processor = 0; processor < count && processor < PROCESSORS_MAX; processor++)
        processors_add(&shape.node[0].processors, processor);
    return shape;
}

struct shape nodes_of_this_machine(void)
{
    struct processor_set online = { 0 };
    struct node_file file;

    file_read_start(SYSTEM_NODES "/online", file.text, sizeof file.text);
    list_parse(file.text, PROCESSORS_MAX, &online, NULL);

    struct shape shape = { .nodes = online.words[0] };
    EACH_NODE (node, shape.nodes)
        read_real_node(&shape, node);
    return nodes_with_processors(&shape) && nodes_with_memory(&shape) ? shape : one_node();
}

node_mask nodes_really_hbw(const struct shape *real)
{
    enum { HBW_MEBIBYTES_PER_SECOND = 200 * 1024 };
    node_mask fast = 0;

    EACH_NODE (node, real->nodes) {
        const struct node_file speed = read_node_file(node, "access0/initiators/read_bandwidth");

        fast |= strtoul(speed.text, NULL, 10) >= HBW_MEBIBYTES_PER_SECOND ? node_bit(node) : 0;
    }
    /* Knights Landing is older than that table. */
    return fast != 0 ? fast : nodes_with_memory(real) & ~nodes_with_processors(real);
}
