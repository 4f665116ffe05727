#include "harness/repro/helpers.h"

#include "harness/base/embed.h"
#include "harness/base/memory.h"

#include <string.h>

#define PART_MARK "// part: "

EMBED_TEXT(helper_source, "harness/repro/embedded/helpers.c");

void c_add_part(struct text *text, const char *name)
{
    AUTO_FREE char *mark = format_string("\n" PART_MARK "%s\n", name);
    const char *start = strstr(helper_source, mark) + strlen(mark);
    const char *end = strstr(start, PART_MARK);

    text_add_bytes(text, start, end ? (size_t)(end - start) : strlen(start));
}
