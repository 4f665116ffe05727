/* Allocator traits by name, since their numbers differ between subjects. */
#ifndef HARNESS_OMP_TRAITS_H
#define HARNESS_OMP_TRAITS_H

#include "harness/omp/api.h"

enum trait_form {
    TRAIT_ABSENT, /* Left out, wherever it stands in a list. */
    TRAIT_NAMED,
    TRAIT_NUMBER,
    TRAIT_ALLOCATOR,
    TRAIT_FORM_COUNT
};

struct omp_trait {
    enum trait_form form;
    enum constant key;
    uintptr_t value; /* An enum constant, a number, or the engine's number for an allocator. */
};

enum { TRAITS_MAX = 16 };

struct omp_traits {
    struct omp_trait at[TRAITS_MAX];
};

// clang-format off
#define TRAITS(...) ((struct omp_traits){ { __VA_ARGS__ } })

#define NO_TRAIT { .form = TRAIT_ABSENT }
#define NAMED(key, value) { TRAIT_NAMED, key, value }
#define NUMBER(key, value) { TRAIT_NUMBER, key, value }
// clang-format on

#define POOL(size) NUMBER(KEY_POOL_SIZE, size)
#define ALIGNMENT(bytes) NUMBER(KEY_ALIGNMENT, bytes)
#define SYNC_HINT(value) NAMED(KEY_SYNC_HINT, value)
#define ACCESS(value) NAMED(KEY_ACCESS, value)
#define PARTITION(value) NAMED(KEY_PARTITION, value)
#define PINNED NAMED(KEY_PINNED, VALUE_TRUE)
#define NULL_FB NAMED(KEY_FALLBACK, VALUE_NULL_FB)
#define ABORT_FB NAMED(KEY_FALLBACK, VALUE_ABORT_FB)
#define DEFAULT_MEM_FB NAMED(KEY_FALLBACK, VALUE_DEFAULT_MEM_FB)
#define ALLOCATOR_FB NAMED(KEY_FALLBACK, VALUE_ALLOCATOR_FB)

/* With the form that the key takes. */
struct omp_trait trait_of(enum constant key, uintptr_t value);

static inline bool trait_says_default(const struct omp_trait *trait)
{
    return trait->form == TRAIT_NAMED && trait->value == VALUE_DEFAULT;
}

/* How many stand before the first gap. */
unsigned traits_count(const struct omp_traits *traits);

/* NULL if the list does not have that key. */
const struct omp_trait *traits_find(const struct omp_traits *traits, enum constant key);

/* `otherwise` if the list does not have that key, or gives it as omp_atv_default. */
uintptr_t traits_value(const struct omp_traits *traits, enum constant key, uintptr_t otherwise);

/* Puts the trait into the first gap, unless its key is there already. */
void traits_add(struct omp_traits *traits, struct omp_trait trait);

/* Whether the trait's values are numbers or handles, as opposed to names. */
bool key_takes_number(enum constant key);

/* The named values that a trait allows, omp_atv_default aside. Those of 6.0 come last. */
size_t key_values(enum constant key, const enum constant **values);

#endif
