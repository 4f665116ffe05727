#include "harness/base/sanitizer_report.h"

#include "harness/base/text.h"
#include "harness/shared/macros.h"

#include <string.h>

static const struct opening {
    const char *words;
    const char *sanitizer;
} openings[] = {
    { "ERROR: AddressSanitizer: ", "AddressSanitizer" },
    { "WARNING: ThreadSanitizer: ", "ThreadSanitizer" },
    { ": runtime error: ", "UndefinedBehaviorSanitizer" },
};

static const char *first_opening(const char *output, const struct opening **opening)
{
    const char *first = NULL;

    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        const char *at = strstr(output, openings[i].words);

        if (at != NULL && (first == NULL || at < first)) {
            first = at;
            *opening = &openings[i];
        }
    }
    return first;
}

const char *sanitizer_report_in(const char *output)
{
    const struct opening *opening = NULL;
    const char *at = first_opening(output, &opening);

    while (at != NULL && at > output && at[-1] != '\n')
        at--;
    return at;
}

char *sanitizer_report_title(const char *report)
{
    const struct opening *opening = openings;
    const char *kind = first_opening(report, &opening) + strlen(opening->words);
    size_t length = strcspn(kind, "0123456789(:\n");

    /* What follows names values and places, which differ between the reports of one bug. */
    const char *place = memmem(kind, length, " on ", strlen(" on "));
    if (place != NULL)
        length = (size_t)(place - kind);
    while (length > 0 && strchr(" -", kind[length - 1]) != NULL)
        length--;
    return format_string("%s (%.*s)", opening->sanitizer, (int)length, kind);
}
