#include "harness/observe/label.h"

#include "harness/observe/permanent.h"

#include <stdatomic.h>
#include <string.h>

enum { BUCKET_COUNT = 4093 };

/* Labels are only ever put in front, so a list can be read without a lock. */
static struct label *_Atomic buckets[BUCKET_COUNT];
static atomic_size_t count;

static struct label *make_label(const char *file, size_t length, int line)
{
    struct label *label = permanent_allocate(sizeof(*label) + length + 1);

    if (label != NULL) {
        label->number = count++;
        label->line = line;
        memcpy(label->file, file, length + 1);
    }
    return label;
}

const struct label *label_for(const char *file, int line)
{
    file = file ? file : "";

    const size_t length = strlen(file);
    struct label *_Atomic *bucket = &buckets[((unsigned)line * 61 + length) % BUCKET_COUNT];
    struct label *first = *bucket;
    struct label *made = NULL;

    do {
        for (const struct label *label = first; label != NULL; label = label->next)
            if (label->line == line && strcmp(label->file, file) == 0)
                return label;
        made = made ? made : make_label(file, length, line);
        if (made == NULL)
            return NULL;
        made->next = first;
    } while (!atomic_compare_exchange_strong(bucket, &first, made));
    return made;
}

size_t label_count(void)
{
    return count;
}
