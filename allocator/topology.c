#include "allocator/topology.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define NODE_FOLDER "/sys/devices/system/node/"

enum { HIGH_BW_MEGABYTES_PER_SECOND = 200 * 1024, DAX_REGIONS_MAX = 64 };

static node_set tiers[TIER_COUNT];
static node_set nearest[TIER_COUNT][NODES_MAX]; /* By the caller's node. */

struct file {
    char text[512];
};

/* A file that cannot be read is empty. */
__attribute__((format(printf, 1, 2))) static struct file read_file(const char *path_format, ...)
{
    struct file file = { "" };
    char path[128];
    va_list arguments;

    va_start(arguments, path_format);
    vsnprintf(path, sizeof path, path_format, arguments);
    va_end(arguments);

    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        const ssize_t length = read(descriptor, file.text, sizeof file.text - 1);

        (void)length;
        close(descriptor);
    }
    return file;
}

/* A list such as "1,4-7". One that is malformed names no node. */
static node_set parse_nodes(const char *list)
{
    node_set nodes = 0;
    char *end = NULL;

    for (;; list = end + 1) {
        const unsigned long first = strtoul(list, &end, 10);
        if (end == list)
            return 0;

        const unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;
        for (unsigned long node = first; node <= last && node < NODES_MAX; node++)
            nodes |= UINT64_C(1) << node;
        if (*end != ',')
            return *end == '\0' || *end == '\n' ? nodes : 0;
    }
}

/* The firmware's table of speeds tells. */
static node_set find_high_bw(node_set allowed)
{
    const char *named = getenv("MEMKIND_HBW_THRESHOLD");
    const long threshold = named != NULL ? strtol(named, NULL, 10) : HIGH_BW_MEGABYTES_PER_SECOND;
    node_set nodes = 0;

    for (node_set left = allowed; left != 0; left &= left - 1) {
        const struct file bandwidth = read_file(
            NODE_FOLDER "node%d/access0/initiators/read_bandwidth", __builtin_ctzll(left));

        if (bandwidth.text[0] != '\0' && strtol(bandwidth.text, NULL, 10) >= threshold)
            nodes |= left & -left;
    }
    return nodes;
}

/* The kmem driver makes nodes of persistent and CXL memory. Listing it would need malloc. */
static node_set find_large_cap(node_set allowed)
{
    node_set nodes = 0;

    for (int region = 0; nodes_count(allowed) > 1 && region < DAX_REGIONS_MAX; region++)
        nodes |=
            parse_nodes(read_file("/sys/bus/dax/drivers/kmem/dax%d.0/target_node", region).text);
    return nodes;
}

/* The file has the distance to each node that is online, in their order. */
static node_set find_nearest(node_set nodes, int from, node_set online)
{
    struct file distances = read_file(NODE_FOLDER "node%d/distance", from);
    char *rest = distances.text;
    node_set found = 0;
    long shortest = LONG_MAX;

    for (node_set left = online; left != 0; left &= left - 1) {
        const node_set node = left & -left;
        const long distance = strtol(rest, &rest, 10);

        if ((node & nodes) == 0 || distance > shortest)
            continue;
        found = distance == shortest ? found | node : node;
        shortest = distance;
    }
    return found;
}

static void survey_tier(enum tier tier, const char *variable, node_set (*find)(node_set allowed))
{
    const char *named = getenv(variable);
    const node_set allowed = numa_allowed_nodes();

    tiers[tier] = allowed & (named != NULL ? parse_nodes(named) : find(allowed));
    if (nodes_count(tiers[tier]) < 2)
        return;

    const node_set online = parse_nodes(read_file(NODE_FOLDER "online").text);
    for (node_set left = online; left != 0; left &= left - 1)
        nearest[tier][__builtin_ctzll(left)] =
            find_nearest(tiers[tier], __builtin_ctzll(left), online);
}

static void survey(void)
{
    survey_tier(TIER_HIGH_BW, "MEMKIND_HBW_NODES", find_high_bw);
    survey_tier(TIER_LARGE_CAP, "MEMKIND_DAX_KMEM_NODES", find_large_cap);
}

node_set topology_nodes(enum tier tier)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, survey);
    return tiers[tier];
}

node_set topology_nearest(enum tier tier)
{
    const node_set all = topology_nodes(tier);
    const node_set caller = nodes_count(all) > 1 ? numa_callers_node() : 0;
    const node_set known = caller != 0 ? nearest[tier][__builtin_ctzll(caller)] : 0;

    return known != 0 ? known : all;
}
