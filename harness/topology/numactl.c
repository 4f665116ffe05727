/* The output of `numactl -H`, with whatever pasting it has added. */
#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/topology/formats.h"

#include <ctype.h>
#include <string.h>

#define DIGITS "0123456789"

/* What a line of mere numbers goes on with, where a long one was wrapped. */
enum section { SECTION_NONE, SECTION_PROCESSORS, SECTION_COLUMNS, SECTION_ROW };

struct reader {
    struct shape *shape;
    const char *margin; /* What stands before each line, such as the label of `srun -l`. */
    size_t margin_length;
    enum section section;
    unsigned node; /* Of the section. */
    node_mask with_list, with_size, with_row;
    size_t first_lines[NODES_MAX], row_lines[NODES_MAX];
    size_t line, table_line;
    struct processor_set processors;
    unsigned columns[NODES_MAX], column_count;
    unsigned row_lengths[NODES_MAX];
};

enum reading { LINE_READ, LINE_UNKNOWN, LINE_BAD };

static enum reading verdict(bool was_read)
{
    return was_read ? LINE_READ : LINE_BAD;
}

/* Web pages and word processors put in spaces that do not break. */
static void make_plain(char *content)
{
    for (char *at = content; *at != '\0'; at++) {
        if (at[0] == '\xc2' && at[1] == '\xa0')
            at[0] = at[1] = ' ';
        *at = *at == '\t' ? ' ' : (char)tolower((unsigned char)*at);
    }
}

static bool take(const char **at, const char *word)
{
    const char *start = *at + strspn(*at, " ");

    if (!starts_with(start, word))
        return false;
    *at = start + strlen(word);
    return true;
}

static bool take_number(const char **at, unsigned long *number)
{
    const char *start = *at + strspn(*at, " ");
    char *end = NULL;

    if (!isdigit((unsigned char)*start))
        return false;
    *number = strtoul(start, &end, 10);
    *at = end;
    return true;
}

static bool is_numbers(const char *text)
{
    return text[strspn(text, DIGITS " ,-")] == '\0' && strpbrk(text, DIGITS) != NULL;
}

/* With --cpu-compress, a count in brackets follows the ranges. */
static bool read_processors(struct reader *reader, const char *text, char **error)
{
    AUTO_FREE char *list = xstrndup(text, strcspn(text, "("));
    AUTO_FREE char *cause = NULL;

    reader->section = SECTION_PROCESSORS;
    return (list_parse(list, PROCESSORS_MAX, &reader->processors, &cause) &&
            list_parse(list, PROCESSORS_MAX, &reader->shape->node[reader->node].processors,
                       &cause)) ||
           refuse(error, "among the processors of node %u, %s", reader->node, cause);
}

static bool read_node_size(struct reader *reader, const char *text, char **error)
{
    AUTO_TEXT struct text plain = { 0 };
    size_t size = 0;

    for (const char *at = text; *at != '\0'; at++)
        if (*at != ' ' && (*at != ',' || strspn(at + 1, DIGITS) != 3))
            text_add_bytes(&plain, at, 1);
    if (strpbrk(text, "kmgt") == NULL || !parse_size(text_string(&plain), &size) ||
        size > NODE_SIZE_MAX)
        return refuse(error, "'%.40s' is not a node's size, such as 65536 MB",
                      text + strspn(text, " "));
    reader->shape->node[reader->node].size = size;
    return true;
}

static bool enter_node(struct reader *reader, unsigned long node, node_mask *seen, char **error)
{
    if (node >= NODES_MAX)
        return refuse(error, "node %lu is above the limit of %d", node, NODES_MAX - 1);
    reader->node = (unsigned)node;
    if ((*seen & node_bit(reader->node)) != 0)
        return refuse(error, "node %lu is described twice: keep the output of one machine", node);
    *seen |= node_bit(reader->node);
    if (reader->first_lines[node] == 0)
        reader->first_lines[node] = reader->line;
    reader->shape->nodes |= node_bit(reader->node);
    return true;
}

static bool read_columns(struct reader *reader, const char *text, char **error)
{
    node_mask seen = 0;

    reader->section = SECTION_COLUMNS;
    for (unsigned i = 0; i < reader->column_count; i++)
        seen |= node_bit(reader->columns[i]);
    for (unsigned long node; take_number(&text, &node);) {
        if (!enter_node(reader, node, &seen, error))
            return false;
        reader->columns[reader->column_count++] = reader->node;
    }
    return *text == '\0' || refuse(error, "'%.40s' is not the number of a node", text);
}

static bool read_row(struct reader *reader, const char *text, char **error)
{
    unsigned *length = &reader->row_lengths[reader->node];

    reader->section = SECTION_ROW;
    reader->row_lines[reader->node] = reader->line;
    for (unsigned long distance; take_number(&text, &distance);) {
        if (*length == reader->column_count)
            return refuse(error, "this row has more distances than the table has columns");

        const unsigned to = reader->columns[(*length)++];
        if (distance < DISTANCE_LOCAL || distance > UINT8_MAX ||
            (to == reader->node && distance != DISTANCE_LOCAL))
            return refuse(error, "%lu cannot be the distance from node %u to node %u", distance,
                          reader->node, to);
        reader->shape->node[reader->node].distances[to] = (uint8_t)distance;
    }
    if (*length == reader->column_count)
        reader->section = SECTION_NONE;
    return *text == '\0' || refuse(error, "'%.40s' is not a distance", text + strspn(text, " "));
}

/* "available: 4 nodes (0-3)" */
static bool read_announcement(struct reader *reader, const char *text, char **error)
{
    const char *bracket = strchr(text, '(');
    AUTO_FREE char *list = bracket ? xstrndup(bracket + 1, strcspn(bracket + 1, ")")) : NULL;
    AUTO_FREE char *cause = NULL;
    struct processor_set nodes = { 0 };

    if (reader->shape->nodes != 0)
        return refuse(error, "a second machine begins here: keep the output of one");
    if (list != NULL && !list_parse(list, NODES_MAX, &nodes, &cause))
        return refuse(error, "among the nodes, %s", cause);
    reader->shape->nodes = nodes.words[0];
    EACH_NODE (node, reader->shape->nodes)
        reader->first_lines[node] = reader->line;
    return true;
}

/* The lines that the output can begin with. */
static enum reading read_statement(struct reader *reader, const char *text, char **error)
{
    const char *at = text;
    unsigned long number;

    if (take(&at, "available") && take(&at, ":") && take_number(&at, &number) && take(&at, "node"))
        return verdict(read_announcement(reader, at, error));
    at = text;
    if (!take(&at, "node") || !take_number(&at, &number))
        return LINE_UNKNOWN;
    if (take(&at, "cpus") && take(&at, ":"))
        return verdict(enter_node(reader, number, &reader->with_list, error) &&
                       read_processors(reader, at, error));
    if (take(&at, "size") && take(&at, ":"))
        return verdict(enter_node(reader, number, &reader->with_size, error) &&
                       read_node_size(reader, at, error));
    return take(&at, "free") && take(&at, ":") ? LINE_READ : LINE_UNKNOWN;
}

static enum reading read_table_line(struct reader *reader, const char *text, char **error)
{
    const char *at = text;
    unsigned long node;

    if (take(&at, "no distance"))
        return LINE_READ;
    if (take(&at, "node")) {
        if (take(&at, "distances")) {
            reader->table_line = reader->line;
            return LINE_READ;
        }
        if (!is_numbers(at) || reader->column_count > 0)
            return LINE_UNKNOWN;
        reader->table_line = reader->line;
        return verdict(read_columns(reader, at, error));
    }
    if (reader->table_line == 0 || !take_number(&at, &node) || !take(&at, ":"))
        return LINE_UNKNOWN;
    return verdict(enter_node(reader, node, &reader->with_row, error) &&
                   read_row(reader, at, error));
}

static enum reading read_first_line(struct reader *reader, const char *text, char **error)
{
    for (const char *at = text; *at != '\0'; at++) {
        const enum reading reading = *at == ' ' ? LINE_UNKNOWN : read_statement(reader, at, error);

        if (reading != LINE_UNKNOWN) {
            while (at > text && at[-1] == ' ')
                at--;
            reader->margin = text;
            reader->margin_length = (size_t)(at - text);
            return reading;
        }
    }
    return LINE_UNKNOWN;
}

/* Its digits may change from line to line, as those of a log's time stamp do. */
static bool has_margin(const struct reader *reader, const char *text)
{
    for (size_t i = 0; i < reader->margin_length; i++)
        if (text[i] != reader->margin[i] &&
            !(isdigit((unsigned char)text[i]) && isdigit((unsigned char)reader->margin[i])))
            return false;
    return true;
}

static enum reading read_line(struct reader *reader, const char *text, char **error)
{
    const enum section section = reader->section;

    if (reader->margin == NULL)
        return read_first_line(reader, text, error);
    if (has_margin(reader, text))
        text += reader->margin_length;
    if (*text == '\0' || *text == '#')
        return LINE_READ;
    if (is_numbers(text) && section != SECTION_NONE)
        return verdict(section == SECTION_PROCESSORS ? read_processors(reader, text, error)
                       : section == SECTION_COLUMNS  ? read_columns(reader, text, error)
                                                     : read_row(reader, text, error));
    reader->section = SECTION_NONE;

    const enum reading reading = read_statement(reader, text, error);
    return reading != LINE_UNKNOWN ? reading : read_table_line(reader, text, error);
}

static bool is_complete(const struct reader *reader, size_t *line, char **error)
{
    EACH_NODE (node, reader->shape->nodes) {
        *line = reader->first_lines[node];
        if ((reader->with_list & reader->with_size & node_bit(node)) == 0)
            return refuse(error, "node %u is named here, but the line 'node %u %s:' is missing",
                          node, node, (reader->with_list & node_bit(node)) ? "size" : "cpus");
    }
    EACH_NODE (node, reader->table_line != 0 ? reader->shape->nodes : 0) {
        *line = reader->row_lines[node] != 0 ? reader->row_lines[node] : reader->table_line;
        if (reader->row_lengths[node] != nodes_count_of(reader->shape->nodes))
            return refuse(error, "the table has %u of the %u distances from node %u",
                          reader->row_lengths[node], nodes_count_of(reader->shape->nodes), node);
    }
    return true;
}

/* Other text may stand above and below the output, but not inside it. */
bool numactl_parse(char *content, struct description *description, size_t *line, char **error)
{
    struct reader reader = { .shape = &description->shape };
    AUTO_FREE char *original = xstrdup(content);
    struct lines lines = { .rest = content };
    const char *stray = NULL;
    int stray_length = 0;
    size_t stray_line = 1;

    make_plain(content);
    for (const char *text; (text = lines_next(&lines)) != NULL;) {
        const bool has_begun = reader.margin != NULL;

        *line = reader.line = lines.number;
        const enum reading reading = *text == '\0' ? LINE_UNKNOWN : read_line(&reader, text, error);
        if (reading == LINE_BAD)
            return false;
        if (reading == LINE_READ && has_begun && stray != NULL && *text != '#') {
            *line = stray_line;
            return refuse(error, "'%.*s' is no line of `numactl -H`", stray_length, stray);
        }
        if (reading == LINE_READ && !has_begun) {
            stray = NULL;
        } else if (reading == LINE_UNKNOWN && stray == NULL && *text != '\0') {
            stray = original + (text - content);
            stray_length = (int)strnlen(text, 60);
            stray_line = lines.number;
        }
    }
    *line = stray_line;
    if (reader.margin == NULL && stray == NULL)
        return refuse(error, "the file is empty");
    if (reader.margin == NULL)
        return refuse(error,
                      "'%.*s' begins neither the output of `numactl -H` nor the XML of "
                      "`lstopo --of xml`",
                      stray_length, stray);
    description->lacks_distances = reader.table_line == 0;
    return is_complete(&reader, line, error);
}
