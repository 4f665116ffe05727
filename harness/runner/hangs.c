#include "harness/runner/hangs.h"

#include <stdlib.h>
#include <string.h>

/* A thread that spins is found at any instruction of its loop. */
enum { USUAL_FROM = 2, LOOP_BYTES = 64, HEXADECIMAL = 16 };

static struct hang_place place_in(const char *stack, const char *path)
{
    struct hang_place place = { 0 };

    for (const char *line = stack; *line != '\0' && place.caller == 0;
         line += strcspn(line, "\n") + 1) {
        char *module = NULL;
        const uintptr_t offset = strtoul(line, &module, HEXADECIMAL);

        if (*module == ' ' && starts_with(module + 1, path))
            *(place.offset == 0 ? &place.offset : &place.caller) = offset;
        if (strchr(line, '\n') == NULL)
            break;
    }
    return place;
}

void hangs_add(struct hangs *hangs, const struct subject *subject, const char *stack)
{
    const struct hang_place place = place_in(stack, subject->path);

    if (hangs->subject != subject)
        *hangs = (struct hangs){ .subject = subject };
    if (place.offset != 0 && hangs->count < HANG_PLACES_MAX)
        hangs->places[hangs->count++] = place;
}

bool hangs_are_usual(const struct hangs *hangs, const struct subject *subject)
{
    return hangs->subject == subject && hangs->count >= USUAL_FROM;
}

enum likeness hangs_compare(const struct hangs *hangs, const char *stack)
{
    const struct hang_place place = place_in(stack, hangs->subject->path);
    enum likeness likeness = LIKE_NO_HANG;

    for (size_t i = 0; place.offset != 0 && i < hangs->count; i++) {
        const struct hang_place known = hangs->places[i];

        if (place.offset + LOOP_BYTES <= known.offset || known.offset + LOOP_BYTES <= place.offset)
            continue;
        if (place.caller == known.caller)
            return LIKE_A_HANG_AND_ITS_CALLER;
        likeness = LIKE_A_HANG;
    }
    return likeness;
}
