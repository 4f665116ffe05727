/* Reading the output of `numactl -H`. */
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/shared/random.h"
#include "harness/topology/description.h"
#include "suites/self/unit.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { SEEDS = 400 };

#define ONE_NODE "node 0 cpus: 0\nnode 0 size: 1 MB\n"
#define TWO_NODES ONE_NODE "node 1 cpus:\nnode 1 size: 1 MB\n"

static struct description parsed;

/* Returns the message, or NULL. */
static char *parse(const char *content)
{
    AUTO_FREE char *copy = xstrdup(content);
    char *error = NULL;

    return description_parse("f", copy, &parsed, &error) ? NULL : error;
}

static unsigned below(struct random *random, unsigned bound)
{
    return (unsigned)random_below(random, bound);
}

static struct shape random_shape(struct random *random)
{
    struct shape shape = { .invents_processors = true };

    for (unsigned count = 1 + below(random, 12); count > 0; count--)
        shape.nodes |= node_bit(below(random, below(random, 2) ? 8 : NODES_MAX));
    EACH_NODE (node, shape.nodes) {
        shape.node[node].size = (1 + random_below(random, 1 << 20)) * MIB;
        EACH_NODE (to, shape.nodes)
            shape.node[node].distances[to] = (uint8_t)(node == to ? 10 : 11 + below(random, 245));
    }
    for (unsigned processor = 0, node = nodes_first(shape.nodes); processor < PROCESSORS_MAX;
         processor += 1 + (below(random, 20) == 0 ? below(random, 400) : 0)) {
        processors_add(&shape.node[node].processors, processor);
        if (below(random, 10) == 0)
            node = node_from(shape.nodes, below(random, nodes_last(shape.nodes) + 1));
    }
    shape.hbw = shape.nodes & ~nodes_with_processors(&shape);
    return shape;
}

/* Long lines may be wrapped, and newer versions can print ranges. */
static void print_processors(struct text *text, const struct processor_set *set,
                             struct random *random)
{
    const unsigned width = 1 + below(random, 200);
    AUTO_FREE char *ranges = list_of_processors(set);
    unsigned count = 0;

    if (below(random, 4) == 0)
        text_printf(text, " %s (%u)", ranges, processors_count(set));
    else
        EACH_PROCESSOR (processor, set)
            text_printf(text, "%s%u", ++count % width == 0 ? "\n" : " ", processor);
}

static char *as_numactl_prints(const struct shape *shape, struct random *random)
{
    AUTO_FREE char *nodes = list_of_nodes(shape->nodes);
    struct text text = { 0 };

    text_printf(&text, "available: %u nodes (%s)\n", nodes_count_of(shape->nodes), nodes);
    EACH_NODE (node, shape->nodes) {
        text_printf(&text, "node %u cpus:", node);
        print_processors(&text, &shape->node[node].processors, random);
        text_printf(&text, "\nnode %u size: %zu MB\nnode %u free: 1 MB\n", node,
                    (size_t)(shape->node[node].size / MIB), node);
    }
    text_add(&text, "node distances:\nnode ");
    EACH_NODE (node, shape->nodes)
        text_printf(&text, "%3u ", node);
    EACH_NODE (node, shape->nodes) {
        text_printf(&text, "\n%3u: ", node);
        EACH_NODE (to, shape->nodes)
            text_printf(&text, "%3u ", shape->node[node].distances[to]);
    }
    text_add(&text, "\n");
    return text_take(&text);
}

#define ONE_OF(random, ...) \
    ((const char *[]){ __VA_ARGS__ }[below(random, COUNT_OF(((const char *[]){ __VA_ARGS__ })))])

static char *as_pasted(const char *clean, struct random *random)
{
    const char *end = ONE_OF(random, "\n", "\r\n", "\r", "  \n", "\n\n");
    const char *space = ONE_OF(random, " ", "\t", "  ", "\xc2\xa0");
    const char *margin = ONE_OF(random, "", "", "    ", "> ", "0: ", "[1,0]<stdout>:", "12:00:?? ");
    const bool is_in_capitals = below(random, 4) == 0;
    struct text text = { 0 };

    text_add(&text, ONE_OF(random, "", "[me@node01 ~]$ numactl -H\n", "```\n", "# Aurora\n\n"));
    for (const char *at = clean; *at != '\0'; at++) {
        for (size_t i = 0; (at == clean || at[-1] == '\n') && margin[i] != '\0'; i++)
            text_printf(&text, "%c", margin[i] == '?' ? '0' + (int)below(random, 10) : margin[i]);
        if (*at == '\n' || *at == ' ')
            text_add(&text, *at == ' ' ? space : end);
        else
            text_printf(&text, "%c", is_in_capitals ? toupper(*at) : *at);
    }
    text_add(&text,
             ONE_OF(random, "", "[me@node01 ~]$ nproc\n64\n", "```", "node01\n", "\n2026-01-02\n"));
    return text_take(&text);
}

UNIT_TEST(any_machine_reads_back_however_it_is_pasted)
{
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        struct random random = { seed };
        const struct shape shape = random_shape(&random);
        AUTO_FREE char *clean = as_numactl_prints(&shape, &random);
        AUTO_FREE char *pasted = as_pasted(clean, &random);
        AUTO_FREE char *error = parse(pasted);

        if (error != NULL || !nodes_are_alike(&shape, &parsed.shape))
            printf("# seed %u: %s\n", seed, error != NULL ? error : "another shape");
        CU_ASSERT_FATAL(error == NULL && nodes_are_alike(&shape, &parsed.shape));
    }
}

static bool is_sound(const struct shape *shape)
{
    const struct processor_set all = nodes_processors(shape);
    unsigned count = 0;
    bool has_distances = true;

    EACH_NODE (node, shape->nodes) {
        count += processors_count(&shape->node[node].processors);
        EACH_NODE (to, shape->nodes)
            has_distances &= shape->node[node].distances[to] >= DISTANCE_LOCAL;
    }
    return has_distances && count > 0 && count == processors_count(&all) &&
           (shape->hbw & ~nodes_with_memory(shape)) == 0;
}

UNIT_TEST(damage_gives_a_sound_machine_or_a_line_of_the_file)
{
    for (unsigned seed = 0; seed < 10 * SEEDS; seed++) {
        struct random random = { seed };
        const struct shape shape = random_shape(&random);
        AUTO_FREE char *text = as_numactl_prints(&shape, &random);
        const unsigned length = (unsigned)strlen(text);
        unsigned long lines = 1;

        for (unsigned count = 1 + below(&random, 3); count > 0; count--)
            text[below(&random, length)] =
                *ONE_OF(&random, "", "\n", " ", "9", "0", "-", ":", "(", "x", "\xc2");
        for (const char *at = text; *at != '\0'; at++)
            lines += *at == '\n';

        AUTO_FREE char *error = parse(text);
        const unsigned long line = error != NULL ? strtoul(error + strlen("f:"), NULL, 10) : 0;
        CU_ASSERT_FATAL(error == NULL ? is_sound(&parsed.shape) : line >= 1 && line <= lines);
    }
}

UNIT_TEST(each_mistake_is_named_with_its_line)
{
    static const char *const mistakes[][2] = {
        { "\n \n", "f:1: the file is empty" },
        { "available: 2 nodes (0-1)\n" ONE_NODE, "f:1: node 1 is named here, but the line" },
        { "node 0 cpus: 0\n", "f:1: node 0 is named here, but the line 'node 0 size:'" },
        { "node 0 cpus: 0\nnode 0 size: 64\n", "f:2: '64' is not a node's size" },
        { "node 0 cpus: 0\n...\nnode 0 size: 1 MB\n", "f:2: '...' is no line of" },
        { "node 0 cpus: 0 1 ... 7\n", "f:1: among the processors of node 0, '...' is neither" },
        { "node 0 cpus: 1024\n", "f:1: among the processors of node 0, 1024 is above the limit" },
        { "node 64 cpus: 0\n", "f:1: node 64 is above the limit of 63" },
        { "node 0 cpus:\nnode 0 size: 1 MB\n", "f:1: no node has any processors" },
        { "node 0 cpus: 0\nnode 0 size: 0 MB\n", "f:1: no node has any memory" },
        { ONE_NODE "node 1 cpus: 0\n", "f:3: among the processors of node 1, 0 is listed twice" },
        { ONE_NODE ONE_NODE, "f:3: node 0 is described twice" },
        { ONE_NODE "available: 1 nodes (0)\n", "f:3: a second machine begins here" },
        { TWO_NODES "node 0 1\n0: 10 20\n1: 20\n", "f:7: the table has 1 of the 2 distances" },
        { TWO_NODES "node 0 1\n0: 10 20 30\n", "f:6: this row has more distances" },
        { TWO_NODES "node 0 1\n0: 20 10\n", "f:6: 20 cannot be the distance from node 0 to" },
    };

    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        AUTO_FREE char *error = parse(mistakes[i][0]);

        if (error == NULL || !starts_with(error, mistakes[i][1]))
            printf("# not \"%s\", but \"%s\"\n", mistakes[i][1], error != NULL ? error : "");
        CU_ASSERT(error != NULL && starts_with(error, mistakes[i][1]));
    }
}

UNIT_TEST(without_a_table_each_hbw_node_is_near_a_socket_of_its_own)
{
    CU_ASSERT_PTR_NULL_FATAL(parse(ONE_NODE "node 1 cpus: 1\nnode 1 size: 1,024 MB\n"
                                            "node 2 cpus:\nnode 2 size: 16 GB\n"
                                            "node 3 cpus:\nnode 3 size: 16 GB\n"
                                            "No distance information available.\n"));
    CU_ASSERT(parsed.lacks_distances);
    CU_ASSERT_EQUAL(parsed.shape.node[1].size, GIB);
    CU_ASSERT_EQUAL(node_initiators(&parsed.shape, 2), node_bit(0));
    CU_ASSERT_EQUAL(node_initiators(&parsed.shape, 3), node_bit(1));
}

UNIT_TEST(near_nodes_share_a_socket_and_a_second_run_of_numbers_shares_cores)
{
    CU_ASSERT_PTR_NULL_FATAL(parse("node 0 cpus: 0 1 6 7\nnode 0 size: 1 MB\n"
                                   "node 1 cpus: 2 3\nnode 1 size: 1 MB\n"
                                   "node 2 cpus: 4 5\nnode 2 size: 1 MB\n"
                                   "node 0 1 2\n0: 10 12 21\n1: 12 10 21\n2: 21 21 10\n"));
    CU_ASSERT(parsed.seats.package[0] == parsed.seats.package[2]);
    CU_ASSERT(parsed.seats.package[0] != parsed.seats.package[4]);
    CU_ASSERT(parsed.seats.core[7] == 1 && parsed.seats.core[3] == 3);
}
