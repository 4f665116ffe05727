#include "harness/base/environment.h"

#include "harness/base/memory.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct strings environment_copy(void)
{
    struct strings environment = { 0 };

    for (char **at = environ; *at != NULL; at++)
        strings_add(&environment, *at);
    return environment;
}

const char *environment_get(const struct strings *environment, const char *name)
{
    const size_t length = strlen(name);

    for (size_t i = 0; i < environment->count; i++)
        if (starts_with(environment->items[i], name) && environment->items[i][length] == '=')
            return environment->items[i] + length + 1;
    return NULL;
}

void environment_set(struct strings *environment, const char *name, const char *value)
{
    AUTO_FREE char *entry =
        format_string("%s=%s", name, value); /* The value may be the old one's. */

    environment_remove(environment, name);
    strings_add(environment, entry);
}

void environment_prepend(struct strings *environment, const char *name, const char *entry)
{
    const char *old = environment_get(environment, name);
    AUTO_FREE char *list = old && *old ? format_string("%s:%s", entry, old) : xstrdup(entry);

    environment_set(environment, name, list);
}

void environment_remove(struct strings *environment, const char *glob)
{
    size_t kept = 0;

    for (size_t i = 0; i < environment->count; i++) {
        char *entry = environment->items[i];
        AUTO_FREE char *name = xstrndup(entry, strcspn(entry, "="));

        environment->items[i] = NULL;
        if (fnmatch(glob, name, 0) == 0)
            free(entry);
        else
            environment->items[kept++] = entry;
    }
    environment->count = kept;
}
