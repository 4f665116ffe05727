/* The steps that create, choose and destroy allocators. */
#include "harness/case/job/trial.h"

#include <stdlib.h>
#include <string.h>

static struct allocator allocators[ALLOCATOR_IDS];
static unsigned ids_used = FIRST_CREATED_ID;
static struct allocator *first_default, *latest_default;

uintptr_t case_constant(enum constant name)
{
    if (!trial.api->profile.defined[name])
        case_skip("the subject has no %s", constant_name(name));
    return trial.api->profile.value[name];
}

struct allocator *case_predefined(enum constant name)
{
    struct allocator *allocator = &allocators[name];

    allocator->id = name;
    allocator->handle = case_constant(name);
    allocator->constant = name == ALLOCATOR_CONST;
    return allocator;
}

uintptr_t case_allocator_id(const struct allocator *allocator)
{
    return allocator->id;
}

uintptr_t case_handle(const struct allocator *allocator)
{
    return allocator->handle;
}

/* Whether a subject can follow a long chain from the handle is for free.after-fallback to find. */
struct allocator *case_handle_for_freeing(struct allocator *asked)
{
    return asked->hops > 1 ? case_predefined(ALLOCATOR_NULL) : asked;
}

enum constant case_space_of(const struct allocator *allocator)
{
    return allocator->space;
}

struct omp_traits case_traits_of(const struct allocator *allocator)
{
    return allocator->traits;
}

size_t case_alignment_of(const struct allocator *allocator)
{
    return traits_value(&allocator->traits, KEY_ALIGNMENT, 1);
}

static struct allocator *unused_allocator(void)
{
    static uint64_t serial;
    unsigned id = FIRST_CREATED_ID;

    while (id < ALLOCATOR_IDS && allocators[id].in_use)
        id++;
    if (id == ALLOCATOR_IDS)
        record_our_mistake("the case has too many allocators at once");
    if (id >= ids_used)
        ids_used = id + 1;
    allocators[id] = (struct allocator){ .id = id, .serial = ++serial };
    return &allocators[id];
}

static struct allocator *allocator_with_id(uintptr_t id)
{
    return id < FIRST_CREATED_ID ? case_predefined((enum constant)id) : &allocators[id];
}

static struct raw_trait raw_trait_of(struct omp_trait trait)
{
    struct raw_trait raw = { .key = (int)case_constant(trait.key), .value = trait.value };

    if (trait.form == TRAIT_NAMED)
        raw.value = case_constant((enum constant)trait.value);
    if (trait.form == TRAIT_ALLOCATOR)
        raw.value = allocator_with_id(trait.value)->handle;
    return raw;
}

static size_t write_raw_traits(struct allocator *allocator, const struct omp_traits *traits)
{
    size_t count = 0;

    for (size_t i = 0; i < TRAITS_MAX; i++)
        if (traits->at[i].form != TRAIT_ABSENT)
            allocator->raw[count++] = raw_trait_of(traits->at[i]);
    return count;
}

void case_overwrite_traits(struct allocator *allocator, struct omp_traits traits)
{
    write_raw_traits(allocator, &traits);
}

static void follow_fallback(struct allocator *allocator)
{
    const struct omp_trait *fallback = traits_find(&allocator->traits, KEY_FALLBACK);
    const struct omp_trait *data = traits_find(&allocator->traits, KEY_FB_DATA);

    allocator->constant = allocator->space == SPACE_CONST;
    allocator->hops = !fallback || fallback->value == VALUE_DEFAULT_MEM_FB;
    allocator->may_abort = fallback && fallback->value == VALUE_ABORT_FB;
    if (fallback && fallback->value == VALUE_ALLOCATOR_FB && data) {
        const struct allocator *next = allocator_with_id(data->value);

        allocator->constant |= next->constant;
        allocator->may_abort = next->may_abort;
        allocator->hops = next->hops + 1;
    }
}

struct creation {
    struct allocator *allocator;
    uintptr_t space;
    size_t count;
    const struct raw_trait *traits;
};

static void call_init(void *argument)
{
    const struct creation *creation = argument;
    struct allocator *allocator = creation->allocator;

    allocator->handle =
        trial.api->omp_init_allocator(creation->space, (int)creation->count, creation->traits);
}

struct allocator *case_try_create(enum constant space, struct omp_traits traits, size_t hidden)
{
    struct allocator *allocator = unused_allocator();
    const size_t count = write_raw_traits(allocator, &traits) - hidden;
    struct creation creation = { allocator, case_constant(space), count,
                                 count + hidden > 0 ? allocator->raw : NULL };
    const struct journal_step step = {
        .kind = STEP_CREATE, .allocator = allocator->id, .space = space, .count = count
    };

    for (size_t i = 0, told = 0; i < TRAITS_MAX; i++) {
        if (traits.at[i].form == TRAIT_ABSENT)
            continue;
        record_step(&(struct journal_step){ .kind = STEP_TRAIT, .trait = traits.at[i] });
        if (told++ < count)
            allocator->traits.at[i] = traits.at[i];
    }
    allocator->space = space;
    follow_fallback(allocator);

    faults_arm();
    call_subject(&step, call_init, &creation);
    faults_disarm();
    allocator->in_use = allocator->created = allocator->handle != case_constant(ALLOCATOR_NULL);
    record_result(allocator->created);
    return allocator->created ? allocator : NULL;
}

struct allocator *case_create_on(enum constant space, struct omp_traits traits)
{
    struct allocator *allocator = case_try_create(space, traits, 0);
    char keys[192] = "";

    if (allocator)
        return allocator;
    for (size_t i = 0; i < TRAITS_MAX; i++)
        if (traits.at[i].form != TRAIT_ABSENT)
            snprintf(keys + strlen(keys), sizeof keys - strlen(keys), "%s%s",
                     keys[0] ? ", " : " with ",
                     constant_name(traits.at[i].key) + strlen("omp_atk_"));
    case_skip("allocator refused: %s%s", constant_name(space), keys);
}

struct allocator *case_create_twin(const struct allocator *allocator)
{
    return case_create_on(allocator->space, allocator->traits);
}

static void call_destroy(void *allocator)
{
    trial.api->omp_destroy_allocator(case_handle(allocator));
}

void case_destroy(struct allocator *allocator)
{
    if (first_default && allocator == latest_default)
        case_set_default(first_default);
    call_subject(&(struct journal_step){ .kind = STEP_DESTROY, .allocator = allocator->id },
                 call_destroy, allocator);
    allocator->in_use = allocator->created = false;
    allocator->handle = case_constant(ALLOCATOR_NULL); /* Valgrind would follow it. */
}

void case_expect_created(const struct allocator *allocator, const char *why)
{
    record_expectation(&(struct journal_step){ .kind = EXPECT_STEP_CREATED }, NULL);
    if (!allocator)
        record_failure("returns a handle", why, "omp_null_allocator");
    record_held();
}

static void call_get_default(void *handle)
{
    *(uintptr_t *)handle = trial.api->omp_get_default_allocator();
}

struct allocator *case_get_default(void)
{
    struct allocator *copy = unused_allocator();

    copy->in_use = true;
    copy->constant = allocators_default_is_constant();
    call_subject(&(struct journal_step){ .kind = STEP_GET_DEFAULT, .allocator = copy->id },
                 call_get_default, &copy->handle);
    return copy;
}

static void call_set_default(void *allocator)
{
    trial.api->omp_set_default_allocator(case_handle(allocator));
}

void case_set_default(struct allocator *allocator)
{
    /* With OMP_ALLOCATOR there is one trial, and the setter may be meant to come first. */
    if (!first_default)
        first_default =
            trial.test->variable ? case_predefined(ALLOCATOR_DEFAULT) : case_get_default();
    call_subject(&(struct journal_step){ .kind = STEP_SET_DEFAULT, .allocator = allocator->id },
                 call_set_default, allocator);
    latest_default = allocator;
}

static const char *name_of_handle(uintptr_t handle)
{
    static char name[32];

    for (enum constant known = ALLOCATOR_NULL; known <= ALLOCATOR_THREAD; known++)
        if (case_constant(known) == handle)
            return constant_name(known);
    for (unsigned id = FIRST_CREATED_ID; id < ids_used; id++) {
        if (allocators[id].created && allocators[id].handle == handle) {
            SET_TEXT(name, "a[%u]", id - FIRST_CREATED_ID);
            return name;
        }
    }
    return "another handle";
}

void case_expect_default(struct allocator *allocator, const char *why)
{
    const unsigned mark = case_begin_unlogged();
    struct allocator *found = case_get_default();
    char claim[64];

    case_end_unlogged(mark);
    found->in_use = false;
    record_expectation(
        &(struct journal_step){ .kind = EXPECT_STEP_DEFAULT, .allocator = allocator->id }, NULL);
    if (found->handle != allocator->handle) {
        SET_TEXT(claim, "returns %s", name_of_handle(allocator->handle));
        record_failure(claim, why, "%s", name_of_handle(found->handle));
    }
    record_held();
}

const struct allocator *allocators_behind(const struct allocator *asked)
{
    return asked->id == ALLOCATOR_NULL ? latest_default : asked;
}

const struct allocator *allocators_next(const struct allocator *allocator)
{
    const uintptr_t fallback = traits_value(&allocator->traits, KEY_FALLBACK, VALUE_DEFAULT_MEM_FB);

    if (!allocator->created || fallback == VALUE_NULL_FB || fallback == VALUE_ABORT_FB)
        return NULL;
    return allocator_with_id(fallback == VALUE_ALLOCATOR_FB
                                 ? traits_value(&allocator->traits, KEY_FB_DATA, ALLOCATOR_DEFAULT)
                                 : ALLOCATOR_DEFAULT);
}

struct allocator *allocators_newest(void)
{
    struct allocator *newest = NULL;

    for (unsigned id = FIRST_CREATED_ID; id < ids_used; id++)
        if (allocators[id].created && (!newest || allocators[id].serial > newest->serial))
            newest = &allocators[id];
    return newest;
}

bool allocators_default_is_constant(void)
{
    const char *variable = getenv("OMP_ALLOCATOR");

    return latest_default ? latest_default->constant : variable && strcasestr(variable, "const");
}

void allocators_restore_default(void)
{
    if (!first_default)
        return;
    case_set_default(first_default);
    first_default->in_use = false;
    first_default = latest_default = NULL;
}

void allocators_forget(void)
{
    for (; ids_used > FIRST_CREATED_ID; ids_used--)
        allocators[ids_used - 1].in_use = false;
}
