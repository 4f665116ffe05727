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
    uintptr_t value; /* An enum constant, a number or an allocator's id, as `form` says. */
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
#define FB_DATA(allocator) { TRAIT_ALLOCATOR, KEY_FB_DATA, case_allocator_id(allocator) }
// clang-format on

#define POOL(size) NUMBER(KEY_POOL_SIZE, size)
#define ALIGNMENT(bytes) NUMBER(KEY_ALIGNMENT, bytes)
#define PINNED NAMED(KEY_PINNED, VALUE_TRUE)
#define NULL_FB NAMED(KEY_FALLBACK, VALUE_NULL_FB)
#define ABORT_FB NAMED(KEY_FALLBACK, VALUE_ABORT_FB)
#define DEFAULT_MEM_FB NAMED(KEY_FALLBACK, VALUE_DEFAULT_MEM_FB)
#define ALLOCATOR_FB NAMED(KEY_FALLBACK, VALUE_ALLOCATOR_FB)
#define FALLS_TO(allocator) ALLOCATOR_FB, FB_DATA(allocator)

/* NULL if the list does not have that key. */
static inline const struct omp_trait *traits_find(const struct omp_traits *traits,
                                                  enum constant key)
{
    for (size_t i = 0; i < TRAITS_MAX; i++)
        if (traits->at[i].form != TRAIT_ABSENT && traits->at[i].key == key)
            return &traits->at[i];
    return NULL;
}

/* Puts the trait into the first gap, unless its key is there already. */
static inline void traits_add(struct omp_traits *traits, struct omp_trait trait)
{
    if (trait.form == TRAIT_ABSENT || traits_find(traits, trait.key))
        return;
    for (size_t i = 0; i < TRAITS_MAX; i++) {
        if (traits->at[i].form == TRAIT_ABSENT) {
            traits->at[i] = trait;
            return;
        }
    }
}

#endif
