/* What stands in for /sys/devices/system/node. */
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/program/view/folder.h"
#include "harness/shared/view.h"

#include <glob.h>
#include <string.h>
#include <sys/param.h>

/* A node without a limit looks nearly as large as the largest, which it is not to be taken for. */
static uint64_t shown_size(const struct shape *shape, unsigned node)
{
    uint64_t largest = GIB;

    EACH_NODE (other, shape->nodes & ~shape->hbw)
        largest = MAX(largest, shape->node[other].size);
    return shape->node[node].size != CAPACITY_UNLIMITED ? shape->node[node].size : largest - MIB;
}

static void write_meminfo(const struct folder *folder, const struct shape *shape, unsigned node)
{
    const unsigned long long shown = shown_size(shape, node) / KIB;

    folder_write(folder, "meminfo",
                 VIEW_MEMINFO_FORMAT "Node %u HugePages_Total:     0\n"
                                     "Node %u HugePages_Free:      0\n"
                                     "Node %u HugePages_Surp:      0\n",
                 node, shown, node, shown, node, 0ULL, node, 0ULL, node, node, node);
}

static void write_huge_pages(const struct folder *of_node)
{
    AUTO_FOLDER struct folder sizes = folder_make(of_node, "hugepages");
    glob_t real = { 0 };

    glob("/sys/kernel/mm/hugepages/hugepages-*", 0, NULL, &real);
    for (size_t i = 0; i < real.gl_pathc; i++) {
        AUTO_FOLDER struct folder size = folder_make(&sizes, "%s", strrchr(real.gl_pathv[i], '/'));

        folder_write(&size, "nr_hugepages", "0\n");
        folder_write(&size, "free_hugepages", "0\n");
        folder_write(&size, "surplus_hugepages", "0\n");
    }
    globfree(&real);
}

/* A real node keeps the kernel's own figures. */
static void write_use(const struct folder *folder, const struct shape *shape, unsigned node)
{
    AUTO_FREE char *pattern = format_string(SYSTEM_NODES "/node%u/{meminfo,*stat,hugepages}", node);
    const bool is_invented = shape->invents_processors || (shape->hbw & node_bit(node)) != 0;
    glob_t real = { 0 };

    if (!is_invented && glob(pattern, GLOB_BRACE, NULL, &real) == 0) {
        for (size_t i = 0; i < real.gl_pathc; i++)
            folder_link(folder, "%s", real.gl_pathv[i]);
    } else {
        write_meminfo(folder, shape, node);
        write_huge_pages(folder);
        folder_write(folder, "numastat",
                     "numa_hit 0\nnuma_miss 0\nnuma_foreign 0\ninterleave_hit 0\nlocal_node 0\n"
                     "other_node 0\n");
    }
    globfree(&real);
}

/* Class 0 is for any initiator, and class 1 for processors. */
static void write_access(const struct folder *of_node, const struct shape *shape, unsigned node,
                         unsigned class)
{
    const node_mask with_memory = nodes_with_memory(shape);
    const struct node_speed speed = node_speed(shape, node);
    AUTO_FOLDER struct folder access = folder_make(of_node, "access%u", class);
    AUTO_FOLDER struct folder initiators = folder_make(&access, "initiators");
    AUTO_FOLDER struct folder targets = folder_make(&access, "targets");

    EACH_NODE (target, with_memory)
        if ((node_initiators(shape, target) & node_bit(node)) != 0)
            folder_link(&targets, "../../../node%u", target);
    if ((with_memory & node_bit(node)) == 0)
        return;

    const node_mask nearest = node_initiators(shape, node);
    EACH_NODE (initiator, nearest)
        folder_link(&initiators, "../../../node%u", initiator);
    folder_write(&initiators, "read_bandwidth", "%u\n", speed.gibibytes_per_second * 1024);
    folder_write(&initiators, "write_bandwidth", "%u\n", speed.gibibytes_per_second * 1024);
    folder_write(&initiators, "read_latency", "%u\n", speed.nanoseconds);
    folder_write(&initiators, "write_latency", "%u\n", speed.nanoseconds);
}

static void write_node(const struct folder *nodes, const struct shape *shape, unsigned node)
{
    const struct processor_set all = nodes_processors(shape), *own = &shape->node[node].processors;
    AUTO_FOLDER struct folder folder = folder_make(nodes, "node%u", node);
    AUTO_TEXT struct text distances = { 0 };

    folder_write_list(&folder, "cpulist", *own);
    folder_write_mask(&folder, "cpumap", *own, processors_span(&all));
    EACH_PROCESSOR (processor, own)
        folder_link(&folder, "%s/cpu%u",
                    shape->invents_processors ? "../.." VIEW_PROCESSORS : SYSTEM_PROCESSORS,
                    processor);
    EACH_NODE (to, shape->nodes)
        text_printf(&distances, " %u", shape->node[node].distances[to]);
    folder_write(&folder, "distance", "%s\n", text_string(&distances) + 1);
    write_use(&folder, shape, node);
    write_access(&folder, shape, node, 0);
    write_access(&folder, shape, node, 1);
}

void view_write_nodes(const struct folder *view, const struct shape *shape)
{
    AUTO_FOLDER struct folder nodes = folder_make(view, VIEW_NODES);

    folder_write_list(&nodes, "online", nodes_as_set(shape->nodes));
    folder_write_list(&nodes, "possible", nodes_as_set(shape->nodes));
    folder_write_list(&nodes, "has_cpu", nodes_as_set(nodes_with_processors(shape)));
    folder_write_list(&nodes, "has_memory", nodes_as_set(nodes_with_memory(shape)));
    folder_write_list(&nodes, "has_normal_memory", nodes_as_set(nodes_with_memory(shape)));
    EACH_NODE (node, shape->nodes)
        write_node(&nodes, shape, node);
}
