/* Where high-bandwidth pages really land. This is the one topic that depends on the machine. */
#include "suites/conformance/common.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { NODES_MAX = 64, SAMPLES = 16, PIECES = 256, NO_NODE = -1 };

/* Touches the block's pages first. Returns how many of a sample of them lie on that node. */
static unsigned pages_on(int node, struct block *block, size_t size, int *first_node)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    void *pages[SAMPLES];
    int nodes[SAMPLES];
    unsigned count = 0;

    fill(block);
    for (size_t i = 0; i < SAMPLES; i++) {
        char *byte = (char *)case_address(block) + page + (size - page) / SAMPLES * i;

        pages[i] = byte - (uintptr_t)byte % page;
    }
    if (syscall(SYS_move_pages, 0, SAMPLES, pages, NULL, nodes, 0) != 0 || nodes[0] < 0)
        case_skip("the kernel does not tell where pages are");
    for (size_t i = 0; i < SAMPLES; i++)
        count += nodes[i] == node;
    if (first_node)
        *first_node = nodes[0];
    return count;
}

static bool read_line(int node, const char *file, char *line, int size)
{
    char path[96];

    snprintf(path, sizeof path, "/sys/devices/system/node/node%d/%s", node, file);
    FILE *stream = fopen(path, "re");
    const bool found = stream && fgets(line, size, stream);

    if (stream)
        fclose(stream);
    return found;
}

/* High-bandwidth nodes are among those that have memory but no processor. */
static size_t size_if_memory_only(int node)
{
    char line[128];
    const char *digits = line;

    if (!read_line(node, "cpulist", line, sizeof line) || line[0] != '\n' ||
        !read_line(node, "meminfo", line, sizeof line))
        return 0;
    while (*digits && *digits++ != ':')
        continue;
    return strtoull(digits, NULL, 10) * KIB;
}

static bool machine_has_memory_only_node(void)
{
    for (int node = 0; node < NODES_MAX; node++)
        if (size_if_memory_only(node) > 0)
            return true;
    return false;
}

static int node_of_first_block(struct allocator *allocator, unsigned *samples_there)
{
    struct block *block = REQUIRE_SERVED(request(allocator, MIB));
    int node = NO_NODE;

    pages_on(NO_NODE, block, MIB, &node);
    *samples_there = pages_on(node, block, MIB, NULL);
    release(block);
    return node;
}

static const bool is_predefined[] = { true, false };

/* Records on which NUMA node the pages of a high-bandwidth block lie. */
CASE(where_pages_land, .rule = RULE_SPACE_STORAGE, .rows = { EACH(is_predefined) },
     .settings = ONLY(SETTING_HBW))
{
    if (!machine_has_memory_only_node()) {
        case_note("this machine has no high-bandwidth node, so all pages are ordinary ones");
        return;
    }
    const char *name =
        ROW(is_predefined) ? "omp_high_bw_mem_alloc" : "omp_high_bw_mem_space with null_fb";
    struct allocator *allocator = ROW(is_predefined) ? case_predefined(ALLOCATOR_HIGH_BW)
                                                     : try_create(SPACE_HIGH_BW, TRAITS(NULL_FB));
    unsigned samples_there;

    if (!allocator) {
        case_note("%s: refused", name);
        return;
    }
    const int node = node_of_first_block(allocator, &samples_there);

    case_note("%s: %u of %d pages on node %d, which %s", name, samples_there, SAMPLES, node,
              size_if_memory_only(node) > 0 ? "has only memory" : "is ordinary memory");
}

/* Records whether a full high-bandwidth node gives NULL under null_fb, or spills without a sign. */
CASE(when_it_runs_out, .rule = RULE_SPACE_STORAGE, .settings = ONLY(SETTING_HBW),
     .exhausts_hbw = true, .seconds = 600)
{
    if (!machine_has_memory_only_node() || !case_may_exhaust_hbw()) {
        case_note("not tried: it takes a real high-bandwidth node and --exhaust-hbw, or --vm");
        return;
    }
    struct allocator *allocator = create_on(SPACE_HIGH_BW, NULL_FB);
    unsigned samples_there;
    const int node = node_of_first_block(allocator, &samples_there);
    const size_t piece = size_if_memory_only(node) / PIECES + 16 * KIB;

    if (size_if_memory_only(node) == 0)
        case_skip("the subject does not put that space on a high-bandwidth node");
    case_given("using up node %d, of %s", node, size_text(size_if_memory_only(node)).text);
    for (size_t held = 0; held <= PIECES * piece; held += piece) {
        struct block *block = request(allocator, piece);

        if (!block || pages_on(node, block, piece, NULL) < SAMPLES) {
            case_note("with null_fb, %s after %s",
                      block ? "pages spill to another node with no sign" : "NULL",
                      size_text(held).text);
            return;
        }
    }
    case_note("node %d never filled up", node);
}
