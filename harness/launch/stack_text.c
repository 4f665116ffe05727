#include "harness/launch/stack_text.h"

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/launch/symbols.h"

#include <string.h>

enum { INLINED_MAX = 8, HEXADECIMAL = 16 };

static void add_frames(struct strings *stack, const char *module, size_t offset)
{
    struct source_frame frames[INLINED_MAX];
    const size_t count = symbols_look_up(module, offset, frames, INLINED_MAX);

    if (count == 0)
        strings_printf(stack, "%s+0x%zx", basename(module), offset - 1);
    for (size_t i = 0; i < count; i++) {
        const char *function = frames[i].function ? frames[i].function : "?";

        if (frames[i].file != NULL)
            strings_printf(stack, "%s at %s:%u in %s", function, basename(frames[i].file),
                           frames[i].line, basename(module));
        else
            /* The compiler's copies of a function have endings such as ".cold". */
            strings_printf(stack, "%.*s in %s+0x%zx", (int)strcspn(function, "."), function,
                           basename(module), offset - 1);
    }
}

struct strings stack_describe(const char *lines)
{
    AUTO_FREE char *copy = xstrdup(or_empty(lines));
    struct lines reader = { .rest = copy };
    struct strings stack = { 0 };

    for (char *line; (line = lines_next(&reader)) != NULL;) {
        char *end = NULL;
        const size_t offset = strtoul(line, &end, HEXADECIMAL);

        if (offset > 0 && *end == ' ')
            add_frames(&stack, end + 1, offset);
    }
    return stack;
}
