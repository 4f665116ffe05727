#include "harness/program/profile/digest.h"

#include "harness/base/memory.h"

void section_add_fact(struct section *section, const char *label, char *text)
{
    *APPEND(section->facts, section->fact_count) = (struct fact){ label, text, false };
}

void section_add_code(struct section *section, const char *label, char *text)
{
    *APPEND(section->facts, section->fact_count) = (struct fact){ label, text, true };
}

void section_add_stack(struct section *section, const char *label, const struct strings *stack)
{
    if (stack->count > 0)
        section_add_code(section, label, strings_join(stack, "\n"));
}

struct table *section_add_table(struct section *section, const char *title, size_t number_columns,
                                const char *const headings[])
{
    struct table *table = APPEND(section->tables, section->table_count);

    table->title = title;
    table->number_columns = number_columns;
    for (; *headings != NULL; headings++)
        strings_add(&table->headings, *headings);
    return table;
}

char *describe_place(const struct location *location)
{
    return location->caller != NULL
               ? format_string("%s from %s", or_unknown(location->where), location->caller)
               : xstrdup(or_unknown(location->where));
}
