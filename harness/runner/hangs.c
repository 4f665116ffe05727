#include "harness/runner/hangs.h"

#include <stdlib.h>
#include <string.h>

/* A thread that spins is found at any instruction of its loop. */
enum { USUAL_FROM = 2, LOOP_BYTES = 64, HEXADECIMAL = 16 };

/* The offset of the innermost frame in the subject, or 0. */
static uintptr_t place_in(const char *stack, const char *path)
{
    for (const char *line = stack; *line != '\0'; line += strcspn(line, "\n") + 1) {
        char *module = NULL;
        const uintptr_t offset = strtoul(line, &module, HEXADECIMAL);

        if (*module == ' ' && starts_with(module + 1, path))
            return offset;
        if (strchr(line, '\n') == NULL)
            break;
    }
    return 0;
}

void hangs_add(struct hangs *hangs, const struct subject *subject, const char *stack)
{
    const uintptr_t place = place_in(stack, subject->path);

    if (hangs->subject != subject)
        *hangs = (struct hangs){ .subject = subject };
    if (place != 0 && hangs->count < HANG_PLACES_MAX)
        hangs->places[hangs->count++] = place;
}

bool hangs_are_usual(const struct hangs *hangs, const struct subject *subject)
{
    return hangs->subject == subject && hangs->count >= USUAL_FROM;
}

bool hangs_include(const struct hangs *hangs, const char *stack)
{
    const uintptr_t place = place_in(stack, hangs->subject->path);

    for (size_t i = 0; place != 0 && i < hangs->count; i++)
        if (place + LOOP_BYTES > hangs->places[i] && hangs->places[i] + LOOP_BYTES > place)
            return true;
    return false;
}
