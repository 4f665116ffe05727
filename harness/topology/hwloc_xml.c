/* The XML of hwloc's lstopo. Only this needs hwloc, so it is loaded here and not linked. */
#include "harness/topology/formats.h"

#define USE_NUMACTL "or give the output of `numactl -H` instead"

/* A cross compiler may see the first header without the second. */
#if __has_include(<hwloc.h>) && __has_include(<hwloc/autogen/config.h>)
#include <hwloc.h>
#endif

#if !defined(HWLOC_API_VERSION) || HWLOC_API_VERSION < 0x20100

bool hwloc_xml_parse(const char *content, struct description *description,
                     node_mask homes[NODES_MAX], char **error)
{
    (void)content, (void)description, (void)homes;
    return refuse(error, "XML is read with hwloc, and this ompact was built without it: build it "
                         "with the headers of hwloc 2.1 or later, " USE_NUMACTL);
}

#else

#include "harness/base/child.h"
#include "harness/base/leftovers.h"
#include "harness/base/memory.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define LIBRARY_NAME "libhwloc.so.15"
#define UNREADABLE                                                                                \
    "hwloc cannot read the XML that begins here; it is damaged, or from a newer hwloc than this " \
    "machine's. Write it with `lstopo --of xml` (from hwloc 3, add `--export-xml-flags "          \
    "v2`), " USE_NUMACTL

#define HWLOC(name) (__extension__(__typeof__(&hwloc_##name)) dlsym(library, "hwloc_" #name))

static void *library;

struct answer {
    struct description description;
    node_mask homes[NODES_MAX];
    char error[512]; /* Empty if all went well. */
};

static bool contains(hwloc_const_bitmap_t set, unsigned processor)
{
    return HWLOC(bitmap_isset)(set, processor) != 0;
}

static bool is_of_subtype(hwloc_obj_t node, const char *subtype)
{
    return node->subtype != NULL && strcmp(node->subtype, subtype) == 0;
}

/* hwloc gives a node the processors near it. The kernel gives them to the plainest such node. */
static bool has_better_claim(hwloc_obj_t node, hwloc_obj_t rival)
{
    const bool is_plain = node->subtype == NULL || is_of_subtype(node, "DRAM");
    const int reach = HWLOC(bitmap_weight)(node->cpuset);
    const int rivals_reach = HWLOC(bitmap_weight)(rival->cpuset);

    if (is_plain != (rival->subtype == NULL || is_of_subtype(rival, "DRAM")))
        return is_plain;
    return reach != rivals_reach ? reach < rivals_reach : node->os_index < rival->os_index;
}

static void read_processor(hwloc_obj_t unit, hwloc_obj_t nodes, struct answer *answer)
{
    const unsigned processor = unit->os_index;
    struct seats *seats = &answer->description.seats;
    hwloc_obj_t owner = NULL;

    seats->core[processor] = (uint16_t)processor;
    for (hwloc_obj_t above = unit->parent; above != NULL; above = above->parent) {
        if (above->type == HWLOC_OBJ_CORE)
            seats->core[processor] = (uint16_t)HWLOC(bitmap_first)(above->cpuset);
        if (above->type == HWLOC_OBJ_PACKAGE)
            seats->package[processor] = (uint16_t)above->logical_index;
    }
    for (hwloc_obj_t node = nodes; node != NULL; node = node->next_cousin)
        if (contains(node->cpuset, processor) && (owner == NULL || has_better_claim(node, owner)))
            owner = node;
    if (owner == NULL)
        return;
    processors_add(&answer->description.shape.node[owner->os_index].processors, processor);
    for (hwloc_obj_t node = nodes; node != NULL; node = node->next_cousin)
        if (contains(node->cpuset, processor))
            answer->homes[node->os_index] |= node_bit(owner->os_index);
}

static bool read_distances(hwloc_topology_t topology, struct shape *shape)
{
    struct hwloc_distances_s *table = NULL;
    unsigned count = 1;

    if (HWLOC(distances_get_by_depth)(topology, HWLOC_TYPE_DEPTH_NUMANODE, &count, &table,
                                      HWLOC_DISTANCES_KIND_FROM_OS, 0) != 0 ||
        count == 0 || table->nbobjs != nodes_count_of(shape->nodes))
        return false;
    for (unsigned i = 0; i < table->nbobjs * table->nbobjs; i++) {
        const unsigned from = table->objs[i / table->nbobjs]->os_index;
        const unsigned to = table->objs[i % table->nbobjs]->os_index;

        if (table->values[i] < DISTANCE_LOCAL || table->values[i] > UINT8_MAX)
            return false;
        shape->node[from].distances[to] = (uint8_t)table->values[i];
    }
    return true;
}

static bool read_topology(hwloc_topology_t topology, struct answer *answer, char **error)
{
    struct shape *shape = &answer->description.shape;
    hwloc_obj_t nodes = HWLOC(get_obj_by_depth)(topology, HWLOC_TYPE_DEPTH_NUMANODE, 0);
    const int depth = HWLOC(get_type_depth)(topology, HWLOC_OBJ_PU);

    for (hwloc_obj_t node = nodes; node != NULL; node = node->next_cousin) {
        if (node->os_index >= NODES_MAX)
            return refuse(error, "node %u is above the limit of %d", node->os_index, NODES_MAX - 1);
        if (node->attr->numanode.local_memory > NODE_SIZE_MAX)
            return refuse(error, "node %u has an impossible size", node->os_index);
        shape->nodes |= node_bit(node->os_index);
        shape->node[node->os_index].size = node->attr->numanode.local_memory;
        if (is_of_subtype(node, "HBM") || is_of_subtype(node, "MCDRAM"))
            shape->hbw |= node_bit(node->os_index);
    }
    for (hwloc_obj_t unit = HWLOC(get_obj_by_depth)(topology, depth, 0); unit != NULL;
         unit = unit->next_cousin) {
        if (unit->os_index >= PROCESSORS_MAX)
            return refuse(error, "processor %u is above the limit of %d", unit->os_index,
                          PROCESSORS_MAX - 1);
        read_processor(unit, nodes, answer);
    }
    EACH_NODE (node, nodes_with_processors(shape))
        answer->homes[node] = 0;
    answer->description.lacks_distances = !read_distances(topology, shape);
    return true;
}

static bool load(const char *content, struct answer *answer, char **error)
{
    hwloc_topology_t topology;

    library = dlopen(LIBRARY_NAME, RTLD_LAZY);
    if (library == NULL)
        return refuse(error, "XML is read with hwloc 2, but " LIBRARY_NAME " cannot be loaded: "
                             "install hwloc, " USE_NUMACTL);
    clearenv(); /* Its variables could have it read another machine. */
    if (HWLOC(topology_init)(&topology) != 0 ||
        HWLOC(topology_set_flags)(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED) != 0 ||
        HWLOC(topology_set_xmlbuffer)(topology, content, (int)strlen(content) + 1) != 0 ||
        HWLOC(topology_load)(topology) != 0)
        return refuse(error, UNREADABLE);
    return read_topology(topology, answer, error);
}

static void ask_hwloc(const char *content, void *into)
{
    struct answer *answer = into;
    AUTO_FREE char *cause = NULL;

    leftovers_forbid_core_files();
    close(STDERR_FILENO);
    if (!load(content, answer, &cause))
        snprintf(answer->error, sizeof answer->error, "%s", cause);
}

/* In a child, since hwloc aborts on some damaged files. */
bool hwloc_xml_parse(const char *content, struct description *description,
                     node_mask homes[NODES_MAX], char **error)
{
    struct answer answer = { 0 };

    if (!child_ask(ask_hwloc, content, &answer, sizeof answer))
        return refuse(error, UNREADABLE);
    if (answer.error[0] != '\0')
        return refuse(error, "%s", answer.error);
    *description = answer.description;
    memcpy(homes, answer.homes, sizeof answer.homes);
    return true;
}

#endif
