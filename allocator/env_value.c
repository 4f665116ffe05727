#include "allocator/env_value.h"

#include <stdbool.h>
#include <string.h>

#define BLANKS " \t\n\v\f\r"

/* A list of these ends with a null name. */
struct name {
    const char *text;
    uintptr_t number;
};

static const struct name allocators[] = {
    { "omp_default_mem_alloc", DEFAULT_MEM_ALLOC },
    { "omp_large_cap_mem_alloc", LARGE_CAP_MEM_ALLOC },
    { "omp_const_mem_alloc", CONST_MEM_ALLOC },
    { "omp_high_bw_mem_alloc", HIGH_BW_MEM_ALLOC },
    { "omp_low_lat_mem_alloc", LOW_LAT_MEM_ALLOC },
    { "omp_cgroup_mem_alloc", CGROUP_MEM_ALLOC },
    { "omp_pteam_mem_alloc", PTEAM_MEM_ALLOC },
    { "omp_thread_mem_alloc", THREAD_MEM_ALLOC },
    { NULL, 0 },
};

static const struct name spaces[] = {
    { "omp_default_mem_space", DEFAULT_MEM_SPACE },
    { "omp_large_cap_mem_space", LARGE_CAP_MEM_SPACE },
    { "omp_const_mem_space", CONST_MEM_SPACE },
    { "omp_high_bw_mem_space", HIGH_BW_MEM_SPACE },
    { "omp_low_lat_mem_space", LOW_LAT_MEM_SPACE },
    { NULL, 0 },
};

static const struct name keys[] = {
    { "sync_hint", ATK_SYNC_HINT },
    { "alignment", ATK_ALIGNMENT },
    { "access", ATK_ACCESS },
    { "pool_size", ATK_POOL_SIZE },
    { "fallback", ATK_FALLBACK },
    { "fb_data", ATK_FB_DATA },
    { "pinned", ATK_PINNED },
    { "partition", ATK_PARTITION },
    { "pin_device", ATK_PIN_DEVICE },
    { "preferred_device", ATK_PREFERRED_DEVICE },
    { "target_access", ATK_TARGET_ACCESS },
    { "atomic_scope", ATK_ATOMIC_SCOPE },
    { "part_size", ATK_PART_SIZE },
    { "ompact_huge_pages", ATK_HUGE_PAGES },
    { "ompact_placement", ATK_PLACEMENT },
    { NULL, 0 },
};
_Static_assert(sizeof keys / sizeof *keys - 1 == ENV_VALUE_TRAITS_MAX, "room for every key");

static const struct name values[] = {
    { "false", ATV_FALSE },
    { "true", ATV_TRUE },
    { "contended", ATV_CONTENDED },
    { "uncontended", ATV_UNCONTENDED },
    { "serialized", ATV_SERIALIZED },
    { "sequential", ATV_SERIALIZED },
    { "private", ATV_PRIVATE },
    { "all", ATV_ALL },
    { "memspace", ATV_MEMSPACE },
    { "device", ATV_DEVICE },
    { "cgroup", ATV_CGROUP },
    { "pteam", ATV_PTEAM },
    { "thread", ATV_THREAD },
    { "default_mem_fb", ATV_DEFAULT_MEM_FB },
    { "null_fb", ATV_NULL_FB },
    { "abort_fb", ATV_ABORT_FB },
    { "allocator_fb", ATV_ALLOCATOR_FB },
    { "environment", ATV_ENVIRONMENT },
    { "nearest", ATV_NEAREST },
    { "blocked", ATV_BLOCKED },
    { "interleaved", ATV_INTERLEAVED },
    { "single", ATV_SINGLE },
    { "multiple", ATV_MULTIPLE },
    { "verified", ATV_VERIFIED },
    { "preferred", ATV_PREFERRED },
    { "bound", ATV_BOUND },
    { NULL, 0 },
};

struct word {
    const char *start;
    size_t length;
};

static struct word take_word(const char **cursor)
{
    const char *start = *cursor + strspn(*cursor, BLANKS);
    const size_t length = strcspn(start, BLANKS ":,=");

    *cursor = start + length + strspn(start + length, BLANKS);
    return (struct word){ start, length };
}

static bool take_mark(const char **cursor, char mark)
{
    if (**cursor != mark)
        return false;
    ++*cursor;
    return true;
}

/* Not strncasecmp: in a Turkish locale the lower case of I is not i. */
static bool spells(struct word word, const char *name)
{
    for (size_t i = 0; i < word.length; i++) {
        const char letter = word.start[i];

        if (name[i] != (letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter))
            return false;
    }
    return name[word.length] == '\0';
}

static bool look_up(struct word word, const struct name *names, uintptr_t *number)
{
    for (; names->text != NULL; names++) {
        if (spells(word, names->text)) {
            *number = names->number;
            return true;
        }
    }
    return false;
}

static bool read_integer(struct word word, uintptr_t *number)
{
    if (word.length == 0 || strspn(word.start, "0123456789") != word.length)
        return false;

    uintptr_t sum = 0;
    for (size_t i = 0; i < word.length; i++)
        if (__builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, word.start[i] - '0', &sum))
            return false;
    *number = sum;
    return true;
}

static const char *read_value(struct word word, struct alloctrait *trait)
{
    switch (trait->key) {
    case ATK_ALIGNMENT:
    case ATK_POOL_SIZE:
    case ATK_PART_SIZE:
    case ATK_PIN_DEVICE:
    case ATK_PREFERRED_DEVICE:
        return read_integer(word, &trait->value) ? NULL : "a trait needs a whole number";
    case ATK_FB_DATA:
        return look_up(word, allocators, &trait->value) ? NULL
                                                        : "fb_data needs a predefined allocator";
    default:
        return look_up(word, values, &trait->value) ? NULL : "a trait's value is unknown";
    }
}

static const char *take_trait(const char **cursor, struct env_value *value)
{
    uintptr_t key = 0;

    if (!look_up(take_word(cursor), keys, &key))
        return "a trait's name is unknown";
    for (size_t i = 0; i < value->trait_count; i++)
        if (value->traits[i].key == (int)key)
            return "a trait is given twice";
    if (!take_mark(cursor, '='))
        return "a trait has no '='";

    struct alloctrait *trait = &value->traits[value->trait_count++];
    trait->key = (int)key;
    return read_value(take_word(cursor), trait);
}

const char *env_value_parse(const char *text, struct env_value *value)
{
    const struct word first = take_word(&text);

    *value = (struct env_value){ 0 };
    if (look_up(first, spaces, &value->space)) {
        for (char mark = ':'; take_mark(&text, mark); mark = ',') {
            const char *problem = take_trait(&text, value);
            if (problem != NULL)
                return problem;
        }
    } else if (!look_up(first, allocators, &value->predefined)) {
        return "it starts with neither a predefined allocator nor a memory space";
    }
    return *text == '\0' ? NULL : "there is more after its end";
}
