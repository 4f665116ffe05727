#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/topology/formats.h"

#include <string.h>

static const size_t DESCRIPTION_BYTES_MAX = 16 * MIB;

/* Firmware numbers the nodes without processors in the order of those that they are attached to. */
static void guess_homes(const struct shape *shape, node_mask homes[NODES_MAX])
{
    const node_mask with = nodes_with_processors(shape);
    node_mask left = 0;

    EACH_NODE (node, shape->nodes & ~with) {
        left = left != 0 ? left : with;
        homes[node] = node_bit(nodes_first(left));
        left &= ~homes[node];
    }
}

/* Those of a Xeon Max. */
static void assume_distances(struct shape *shape, const node_mask homes[NODES_MAX])
{
    enum { ATTACHED = 13, OTHER_SOCKET = 21, FARTHEST = 23 };

    EACH_NODE (from, shape->nodes) {
        EACH_NODE (to, shape->nodes) {
            const bool is_attached = (homes[from] & node_bit(to)) || (homes[to] & node_bit(from));

            shape->node[from].distances[to] = from == to                       ? DISTANCE_LOCAL
                                              : is_attached                    ? ATTACHED
                                              : (homes[from] | homes[to]) == 0 ? OTHER_SOCKET
                                                                               : FARTHEST;
        }
    }
}

/* Linux numbers the first thread of every core before the second: "0-7,16-23" is eight cores. */
static void guess_cores(const struct processor_set *set, struct seats *seats)
{
    enum { THREADS_MAX = 4 };
    unsigned listed[PROCESSORS_MAX], count = 0, cores = 1;

    EACH_PROCESSOR (processor, set)
        listed[count++] = processor;
    while (cores < count && listed[cores] == listed[0] + cores)
        cores++;

    bool has_threads = cores > 1 && count % cores == 0 && count / cores <= THREADS_MAX;
    for (unsigned i = cores; i < count; i++)
        has_threads &= listed[i] - listed[i - cores] == listed[cores] - listed[0];
    for (unsigned i = 0; i < count; i++)
        seats->core[listed[i]] = (uint16_t)listed[has_threads ? i % cores : i];
}

/* The parts of one socket are nearer to each other than 20. */
static void guess_seats(const struct shape *shape, struct seats *seats)
{
    node_mask left = nodes_with_processors(shape);

    for (uint16_t package = 0; left != 0; package++) {
        const unsigned first = nodes_first(left);

        EACH_NODE (node, left) {
            if (node != first && shape->node[first].distances[node] >= DISTANCE_REMOTE)
                continue;
            left &= ~node_bit(node);
            guess_cores(&shape->node[node].processors, seats);
            EACH_PROCESSOR (processor, &shape->node[node].processors)
                seats->package[processor] = package;
        }
    }
}

static const char *find_xml(const char *text)
{
    const char *start = strstr(text, "<?xml");

    return start != NULL ? start : strstr(text, "<topology");
}

/* hwloc takes neither other line ends than LF, nor a prompt above or below. */
static bool parse_xml(char *content, struct description *description, node_mask homes[NODES_MAX],
                      size_t *line, char **error)
{
    struct lines lines = { .rest = content };
    AUTO_TEXT struct text xml = { 0 };

    for (const char *text; (text = lines_next(&lines)) != NULL;) {
        if (xml.length == 0) {
            *line = lines.number;
            text = find_xml(text);
        }
        if (text == NULL || *text == '\0')
            continue;
        text_printf(&xml, "%s\n", text);
        if (strstr(text, "</topology>") != NULL)
            return hwloc_xml_parse(xml.bytes, description, homes, error);
    }
    *line = lines.number;
    return refuse(error, "the XML ends here without </topology>, so it is cut short or is not that "
                         "of `lstopo --of xml`");
}

bool description_parse(const char *name, char *content, struct description *description,
                       char **error)
{
    struct shape *shape = &description->shape;
    node_mask homes[NODES_MAX] = { 0 };
    AUTO_FREE char *cause = NULL;
    size_t line = 1;
    const bool is_xml = find_xml(content) != NULL;

    memset(description, 0, sizeof(*description));
    if (is_xml ? !parse_xml(content, description, homes, &line, &cause)
               : !numactl_parse(content, description, &line, &cause))
        return refuse(error, "%s:%zu: %s", name, line, cause);
    if (nodes_with_processors(shape) == 0 || nodes_with_memory(shape) == 0)
        return refuse(error, "%s:%zu: no node has any %s", name, line,
                      nodes_with_memory(shape) == 0 ? "memory" : "processors");
    if (description->lacks_distances) {
        if (!is_xml)
            guess_homes(shape, homes);
        assume_distances(shape, homes);
    }
    if (!is_xml)
        guess_seats(shape, &description->seats);
    shape->invents_processors = true;
    shape->hbw =
        nodes_with_memory(shape) & (shape->hbw ? shape->hbw : ~nodes_with_processors(shape));
    return true;
}

bool description_read(const char *path, struct description *description, char **error)
{
    AUTO_TEXT struct text content = { 0 };

    return file_read_text(path, DESCRIPTION_BYTES_MAX, &content, error) &&
           description_parse(path, content.bytes, description, error);
}
