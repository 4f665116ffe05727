#include "harness/topology/lists.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define SEPARATORS ", \t\n"

unsigned processors_count(const struct processor_set *set)
{
    unsigned count = 0;

    for (size_t i = 0; i < COUNT_OF(set->words); i++)
        count += (unsigned)__builtin_popcountll(set->words[i]);
    return count;
}

unsigned processors_span(const struct processor_set *set)
{
    unsigned span = 0;

    EACH_PROCESSOR (processor, set)
        span = processor + 1;
    return span;
}

bool list_parse(const char *list, unsigned limit, struct processor_set *set, char **error)
{
    while (*(list += strspn(list, SEPARATORS)) != '\0') {
        const int length = (int)strcspn(list, SEPARATORS);
        char *end = NULL;
        const unsigned long first = strtoul(list, &end, 10);
        const bool is_range = *end == '-' && isdigit((unsigned char)end[1]);
        const unsigned long last = is_range ? strtoul(end + 1, &end, 10) : first;

        if (!isdigit((unsigned char)*list) || end != list + length || last < first)
            return refuse(error, "'%.*s' is neither a number nor a range such as 2-5",
                          length < 40 ? length : 40, list);
        if (last >= limit)
            return refuse(error, "%lu is above the limit of %u", last, limit - 1);
        for (unsigned number = (unsigned)first; number <= last; number++) {
            if (processor_is_in(set, number))
                return refuse(error, "%u is listed twice", number);
            processors_add(set, number);
        }
        list = end;
    }
    return true;
}

char *list_of_processors(const struct processor_set *set)
{
    struct text list = { 0 };

    EACH_PROCESSOR (number, set) {
        if (number == 0 || !processor_is_in(set, number - 1))
            text_printf(&list, "%s%u", list.length > 0 ? "," : "", number);
        else if (number + 1 == PROCESSORS_MAX || !processor_is_in(set, number + 1))
            text_printf(&list, "-%u", number);
    }
    return text_take(&list);
}

char *list_of_nodes(node_mask nodes)
{
    const struct processor_set set = nodes_as_set(nodes);

    return list_of_processors(&set);
}

char *list_as_mask(const struct processor_set *set, unsigned bits)
{
    struct text mask = { 0 };

    for (unsigned group = (bits + 31) / 32; group-- > 0; bits = group * 32)
        text_printf(&mask, "%0*x%s", (int)(bits - group * 32 + 3) / 4,
                    (uint32_t)(set->words[group / 2] >> group % 2 * 32), group > 0 ? "," : "");
    return text_take(&mask);
}
