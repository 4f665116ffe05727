/*
 * Which rule a violation names. Often several are broken at once; the most specific one that fits
 * the circumstances is chosen. Shrinking removes the circumstances that do not matter.
 */
#ifndef HARNESS_SCENARIO_MODEL_BLAME_H
#define HARNESS_SCENARIO_MODEL_BLAME_H

#include "harness/scenario/model/model.h"

/* `obliged` is the first allocator of the chain that had to serve. */
const char *blame_refusal(const struct model *model, const struct request *request,
                          unsigned obliged, enum trouble trouble);
const char *blame_overdraft(const struct model *model, const struct request *request);
const char *blame_impossible(const struct request *request);
const char *blame_zero_size(const struct request *request);
const char *blame_survival(const struct request *request, enum trouble trouble);

/* For an address that fits the trait of no allocator that may have served. */
const char *blame_trait_alignment(const struct request *request, slot_set servers);
const char *blame_argument_alignment(const struct request *request, slot_set servers);
const char *blame_malloc_alignment(const struct request *request);

/* For bytes that have changed, or that cannot be read. */
const char *blame_damage(const struct model_block *block);

/* For a crash or a hang, should there be one. */
const char *blame_death_in_request(const struct model *model, const struct request *request,
                                   bool faults_armed);
const char *blame_death_in_free(const struct scenario_step *step, const struct model_block *block);
const char *blame_death_in_create(const struct recipe *recipe, bool faults_armed);

#endif
