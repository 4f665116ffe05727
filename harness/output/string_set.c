#include "harness/output/string_set.h"

#include <jansson.h>

size_t names_add(struct names *names, const char *name)
{
    size_t number = names->list.count;

    if (names_find(names, name, &number))
        return number;
    if (names->numbers == NULL)
        names->numbers = json_object();
    if (json_object_set_new_nocheck(names->numbers, name, json_integer((json_int_t)number)) != 0)
        give_up(EXIT_HARNESS_BROKE, "out of memory");
    strings_add(&names->list, name);
    return number;
}

bool names_add_new(struct names *names, const char *name)
{
    const size_t next = names->list.count;

    return names_add(names, name) == next;
}

bool names_contain(const struct names *names, const char *name)
{
    return json_object_get(names->numbers, name) != NULL;
}

bool names_find(const struct names *names, const char *name, size_t *number)
{
    const json_t *found = json_object_get(names->numbers, name);

    if (found != NULL)
        *number = (size_t)json_integer_value(found);
    return found != NULL;
}

void names_free(struct names *names)
{
    strings_free(&names->list);
    json_decref(names->numbers);
    names->numbers = NULL;
}
