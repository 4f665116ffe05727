#include "harness/program/locate.h"

#include "harness/base/memory.h"
#include "harness/launch/symbols.h"
#include "harness/output/string_set.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { INLINED_MAX = 16 };

static bool is_system_header(const char *file)
{
    return file != NULL && (starts_with(file, "/usr/include/") || strstr(file, "/include/c++/") ||
                            ends_with(file, "/omp.h") || ends_with(file, "/hbw_allocator.h") ||
                            ends_with(file, "/memkind_allocator.h"));
}

static const char *shortened(const char *file)
{
    static char folder[PATH_MAX];

    if ((*folder != '\0' || getcwd(folder, sizeof(folder)) != NULL) && starts_with(file, folder) &&
        file[strlen(folder)] == '/')
        file += strlen(folder) + 1;
    return starts_with(file, "./") ? file + 2 : file;
}

static void add_frame(struct location *location, const struct source_frame *frame,
                      const char *module, uint64_t offset)
{
    char *where = frame->file != NULL ? format_string("%s:%u", shortened(frame->file), frame->line)
                                      : format_string("%s+%#" PRIx64, basename(module), offset);

    if (frame->function != NULL)
        strings_printf(&location->stack, "%s (%s)", where, frame->function);
    else
        strings_add(&location->stack, where);
    if (location->where == NULL) {
        location->where = where;
        location->lacks_line = frame->file == NULL;
    } else if (location->caller == NULL) {
        location->caller = where;
    } else {
        free(where);
    }
}

/* The source frames of one return address. There is always one, though it may be blank. */
struct lookup {
    size_t count;
    struct source_frame frames[INLINED_MAX];
};

/* Stacks share most of their frames, and libdw is slow. The result holds until the next call. */
static const struct lookup *look_up(const char *module, uint64_t offset)
{
    static struct names addresses;
    static struct lookup *known;
    static size_t known_count;
    AUTO_FREE char *address = format_string("%s+%" PRIx64, module, offset);
    size_t number = names_add(&addresses, address);

    if (number == known_count) {
        struct lookup *lookup = APPEND(known, known_count);

        lookup->count = symbols_look_up(module, offset, lookup->frames, INLINED_MAX);
        lookup->count += lookup->count == 0;
    }
    return &known[number];
}

static struct location locate_skipping(const struct record *record,
                                       const struct record_stack *stack, bool skips_headers)
{
    struct location location = { 0 };

    for (size_t i = 0; i < stack->depth && i < STACK_DEPTH; i++) {
        const char *module = record_text(record, stack->frames[i].module);
        uint64_t offset = stack->frames[i].offset;

        if (module == NULL)
            continue;
        const struct lookup *lookup = look_up(module, offset);
        for (size_t k = 0; k < lookup->count; k++) {
            if (!skips_headers || !is_system_header(lookup->frames[k].file))
                add_frame(&location, &lookup->frames[k], module, offset);
        }
    }
    return location;
}

struct location locate(const struct record *record, const struct record_stack *stack)
{
    struct location location = locate_skipping(record, stack, true);

    if (location.where == NULL)
        location = locate_skipping(record, stack, false);
    if (location.where == NULL)
        location.where = xstrdup("inside the runtime");
    return location;
}

void location_free(struct location *location)
{
    free(location->where);
    free(location->caller);
    strings_free(&location->stack);
}

char *describe_misuse(const struct record *record, const struct record_misuse *misuse)
{
    AUTO_LOCATION struct location released = locate(record, &misuse->released);
    AUTO_LOCATION struct location obtained = locate(record, &misuse->obtained);
    struct text text = { 0 };

    text_printf(&text, "%s at %s", misuse_name(misuse->kind), released.where);
    if (misuse->obtained.depth > 0)
        text_printf(&text, ", of the block from %s", obtained.where);
    return text_take(&text);
}

char *describe_request(const struct record_site *site)
{
    if (*site->allocator == '\0')
        return xstrdup(site->routine);
    return format_string("%s (%s)", site->routine, site->allocator);
}
