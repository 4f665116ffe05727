/* The shape of this machine, as its kernel tells it. */
#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/shared/view.h"
#include "harness/topology/nodes.h"

#include <unistd.h>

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
