#include "harness/shim/standin/kinds/binding.h"

#include "harness/shim/standin/include/memkind.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <numa.h>
#include <numaif.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define NODE_FOLDER "/sys/devices/system/node/node%u/"

enum { HBW_MEGABYTES_PER_SECOND = 200 * 1024 };

/* A kind's nodes are those of a group that come first by a ranking. */
enum group { EVERY, WITH_PROCESSORS, HIGH_BANDWIDTH, LARGE_CAPACITY, LOCAL };
enum ranking { UNRANKED, NEAREST, LARGEST, QUICKEST, WIDEST };

static const struct recipe {
    int mode;
    enum group group;
    enum ranking ranking;
    bool huge_pages;
} recipes[KIND_CREATED] = {
    [KIND_DEFAULT] = { MPOL_DEFAULT, EVERY, UNRANKED, false },
    [KIND_REGULAR] = { MPOL_BIND, WITH_PROCESSORS, UNRANKED, false },
    [KIND_INTERLEAVE] = { MPOL_INTERLEAVE, EVERY, UNRANKED, false },
    [KIND_HUGETLB] = { MPOL_DEFAULT, EVERY, UNRANKED, true },
    [KIND_GBTLB] = { MPOL_DEFAULT, EVERY, UNRANKED, true },
    [KIND_HBW] = { MPOL_BIND, HIGH_BANDWIDTH, NEAREST, false },
    [KIND_HBW_ALL] = { MPOL_BIND, HIGH_BANDWIDTH, UNRANKED, false },
    [KIND_HBW_PREFERRED] = { MPOL_PREFERRED, HIGH_BANDWIDTH, NEAREST, false },
    [KIND_HBW_INTERLEAVE] = { MPOL_INTERLEAVE, HIGH_BANDWIDTH, UNRANKED, false },
    [KIND_HBW_HUGETLB] = { MPOL_BIND, HIGH_BANDWIDTH, NEAREST, true },
    [KIND_HBW_ALL_HUGETLB] = { MPOL_BIND, HIGH_BANDWIDTH, UNRANKED, true },
    [KIND_HBW_PREFERRED_HUGETLB] = { MPOL_PREFERRED, HIGH_BANDWIDTH, NEAREST, true },
    [KIND_HBW_GBTLB] = { MPOL_BIND, HIGH_BANDWIDTH, NEAREST, true },
    [KIND_HBW_PREFERRED_GBTLB] = { MPOL_PREFERRED, HIGH_BANDWIDTH, NEAREST, true },
    [KIND_DAX_KMEM] = { MPOL_BIND, LARGE_CAPACITY, NEAREST, false },
    [KIND_DAX_KMEM_ALL] = { MPOL_BIND, LARGE_CAPACITY, UNRANKED, false },
    [KIND_DAX_KMEM_PREFERRED] = { MPOL_PREFERRED, LARGE_CAPACITY, NEAREST, false },
    [KIND_DAX_KMEM_INTERLEAVE] = { MPOL_INTERLEAVE, LARGE_CAPACITY, UNRANKED, false },
    [KIND_HIGHEST_CAPACITY] = { MPOL_BIND, EVERY, LARGEST, false },
    [KIND_HIGHEST_CAPACITY_PREFERRED] = { MPOL_PREFERRED, EVERY, LARGEST, false },
    [KIND_HIGHEST_CAPACITY_LOCAL] = { MPOL_BIND, LOCAL, LARGEST, false },
    [KIND_HIGHEST_CAPACITY_LOCAL_PREFERRED] = { MPOL_PREFERRED, LOCAL, LARGEST, false },
    [KIND_LOWEST_LATENCY_LOCAL] = { MPOL_BIND, LOCAL, QUICKEST, false },
    [KIND_LOWEST_LATENCY_LOCAL_PREFERRED] = { MPOL_PREFERRED, LOCAL, QUICKEST, false },
    [KIND_HIGHEST_BANDWIDTH_LOCAL] = { MPOL_BIND, LOCAL, WIDEST, false },
    [KIND_HIGHEST_BANDWIDTH_LOCAL_PREFERRED] = { MPOL_PREFERRED, LOCAL, WIDEST, false },
};

static struct {
    unsigned long groups[LOCAL];
    bool named[LOCAL + 1];    /* The group's variable is set. */
    bool misnamed[LOCAL + 1]; /* The group's variable is no list of nodes. */
    unsigned long with_huge_pages;
    struct {
        long long size, latency, bandwidth; /* 0 where the firmware does not tell. */
        unsigned long local;
        int distances[BINDING_NODES_MAX];
    } nodes[BINDING_NODES_MAX];
} machine;

static unsigned long only(long long node)
{
    return node >= 0 && node < BINDING_NODES_MAX ? 1UL << node : 0;
}

static unsigned first_of(unsigned long nodes)
{
    return (unsigned)__builtin_ctzl(nodes);
}

static long long number_in(const char *path, long long otherwise)
{
    FILE *file = fopen(path, "re");
    char line[32];

    if (file == NULL)
        return otherwise;

    const bool was_read = fgets(line, sizeof line, file) != NULL;
    fclose(file);
    return was_read ? strtoll(line, NULL, 10) : otherwise;
}

static long long number_of_node(unsigned node, const char *name)
{
    char path[128];

    snprintf(path, sizeof path, NODE_FOLDER "%s", node, name);
    return number_in(path, 0);
}

static bool is_local(unsigned node, unsigned home)
{
    char path[128];

    snprintf(path, sizeof path, NODE_FOLDER "access0/initiators/node%u", node, home);
    return node == home || access(path, F_OK) == 0;
}

static void survey_node(unsigned node, long long hbw_threshold)
{
    struct bitmask *processors = numa_allocate_cpumask();

    if (numa_node_to_cpus((int)node, processors) == 0 && numa_bitmask_weight(processors) > 0)
        machine.groups[WITH_PROCESSORS] |= only(node);
    numa_bitmask_free(processors);

    machine.nodes[node].size = numa_node_size64((int)node, NULL);
    machine.nodes[node].latency = number_of_node(node, "access0/initiators/read_latency");
    machine.nodes[node].bandwidth = number_of_node(node, "access0/initiators/read_bandwidth");
    if (machine.nodes[node].bandwidth > 0 && machine.nodes[node].bandwidth >= hbw_threshold)
        machine.groups[HIGH_BANDWIDTH] |= only(node);
    if (number_of_node(node, "hugepages/hugepages-2048kB/nr_hugepages") > 0)
        machine.with_huge_pages |= only(node);

    for (unsigned home = 0; home < BINDING_NODES_MAX && (int)home <= numa_max_node(); home++) {
        machine.nodes[node].distances[home] = numa_distance((int)home, (int)node);
        if (is_local(node, home))
            machine.nodes[home].local |= only(node);
    }
}

static unsigned long nodes_of_dax_devices(void)
{
    unsigned long nodes = 0;
    glob_t found;

    if (glob("/sys/bus/dax/drivers/kmem/dax*/target_node", 0, NULL, &found) != 0)
        return 0;
    for (size_t i = 0; i < found.gl_pathc; i++)
        nodes |= only(number_in(found.gl_pathv[i], -1));
    globfree(&found);
    return nodes;
}

static void overrule(enum group group, const char *variable)
{
    const char *list = getenv(variable);

    if (list == NULL)
        return;

    struct bitmask *named = numa_parse_nodestring(list);
    machine.named[group] = true;
    machine.misnamed[group] = named == NULL;
    machine.groups[group] = named ? named->maskp[0] : 0;
    if (named != NULL && named != numa_no_nodes_ptr)
        numa_bitmask_free(named);
}

static void survey(void)
{
    const int saved_errno = errno;
    const char *threshold = getenv("MEMKIND_HBW_THRESHOLD");

    machine.groups[EVERY] = numa_all_nodes_ptr->maskp[0];
    for (unsigned long left = machine.groups[EVERY]; left != 0; left &= left - 1)
        survey_node(first_of(left),
                    threshold ? strtoll(threshold, NULL, 10) : HBW_MEGABYTES_PER_SECOND);
    machine.groups[LARGE_CAPACITY] = nodes_of_dax_devices() & machine.groups[EVERY];
    if (number_in("/proc/sys/vm/nr_overcommit_hugepages", 0) > 0)
        machine.with_huge_pages = machine.groups[EVERY];
    overrule(HIGH_BANDWIDTH, "MEMKIND_HBW_NODES");
    overrule(LARGE_CAPACITY, "MEMKIND_DAX_KMEM_NODES");
    errno = saved_errno;
}

static void survey_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, survey);
}

/* Higher is better. A node with 0 is out of the running. */
static long long score(unsigned node, enum ranking ranking, unsigned home)
{
    switch (ranking) {
    case NEAREST:
        return INT_MAX - machine.nodes[node].distances[home];
    case LARGEST:
        return machine.nodes[node].size;
    case QUICKEST:
        return machine.nodes[node].latency > 0 ? LLONG_MAX - machine.nodes[node].latency : 0;
    case WIDEST:
        return machine.nodes[node].bandwidth;
    default:
        return 1;
    }
}

/* The kernel gives a node's speed only from its nearest processors, and memkind goes by that. */
static unsigned long members_of(enum group group, unsigned home)
{
    if (group == HIGH_BANDWIDTH && !machine.named[group])
        return machine.groups[group] & machine.nodes[home].local;
    return group == LOCAL ? machine.nodes[home].local : machine.groups[group];
}

static unsigned long nodes_for(const struct recipe *recipe, unsigned home)
{
    const unsigned long group = members_of(recipe->group, home);
    unsigned long best = 0;
    long long best_score = 1;

    for (unsigned long left = group; left != 0; left &= left - 1) {
        const unsigned node = first_of(left);
        const long long its_score = score(node, recipe->ranking, home);

        if (its_score < best_score)
            continue;
        best = (its_score == best_score ? best : 0) | only(node);
        best_score = its_score;
    }
    return best;
}

static int status_of(const struct recipe *recipe, unsigned long nodes)
{
    const bool is_tied = (nodes & (nodes - 1)) != 0;

    if (machine.misnamed[recipe->group])
        return MEMKIND_ERROR_ENVIRON;
    if (nodes == 0 || (recipe->mode == MPOL_PREFERRED && is_tied))
        return recipe->group == LARGE_CAPACITY ? MEMKIND_ERROR_UNAVAILABLE
                                               : MEMKIND_ERROR_MEMTYPE_NOT_AVAILABLE;
    if (recipe->huge_pages && (nodes & machine.with_huge_pages) == 0)
        return MEMKIND_ERROR_HUGETLB;
    return MEMKIND_SUCCESS;
}

unsigned binding_home(void)
{
    static _Atomic unsigned char homes[CPU_SETSIZE]; /* One more than the node, once it is known. */
    const int processor = sched_getcpu();

    if (processor < 0 || processor >= CPU_SETSIZE || numa_max_node() == 0)
        return 0;
    if (homes[processor] == 0) {
        survey_once(); /* libnuma fills its own tables without a lock. */

        const int node = numa_node_of_cpu(processor);
        homes[processor] = (unsigned char)(only(node) != 0 ? node + 1 : 1);
    }
    return homes[processor] - 1U;
}

struct kind_binding binding_of(enum kind kind, unsigned home)
{
    const struct recipe *recipe = &recipes[kind];

    /* It is there even where the kernel knows nothing of nodes. */
    if (kind == KIND_DEFAULT)
        return (struct kind_binding){ .status = MEMKIND_SUCCESS, .mode = MPOL_DEFAULT };
    survey_once();

    const unsigned long nodes = nodes_for(recipe, home);
    return (struct kind_binding){ status_of(recipe, nodes), recipe->mode, nodes,
                                  recipe->huge_pages };
}

ssize_t binding_capacity(enum kind kind)
{
    const struct recipe *recipe = &recipes[kind];
    const unsigned home = binding_home();
    ssize_t capacity = 0;

    survey_once();
    if (recipe->mode == MPOL_PREFERRED || recipe->huge_pages ||
        binding_of(kind, home).status != MEMKIND_SUCCESS)
        return -1;
    for (unsigned long left = nodes_for(recipe, home); left != 0; left &= left - 1)
        capacity += machine.nodes[first_of(left)].size;
    return capacity;
}
