/*
 * Which rule a violation names. Often several are broken at once; the most specific one that fits
 * the circumstances is chosen. Shrinking removes the circumstances that do not matter.
 */
#ifndef HARNESS_SCENARIO_MODEL_BLAME_H
#define HARNESS_SCENARIO_MODEL_BLAME_H

#include "harness/scenario/model/model.h"

/* `must_serve` is the first allocator of the chain that had to serve. */
enum rule_id blame_refusal(const struct model *model, const struct model_request *request,
                           unsigned must_serve, enum faults_fired fired);
enum rule_id blame_overdraft(const struct model *model, const struct model_request *request);
enum rule_id blame_impossible(const struct model_request *request);
enum rule_id blame_zero_size(const struct model_request *request);
enum rule_id blame_survival(const struct model_request *request, enum faults_fired fired);

/* For an address that fits the trait of no allocator that may have served. */
enum rule_id blame_trait_alignment(const struct model_request *request, slot_set servers);
enum rule_id blame_argument_alignment(const struct model_request *request, slot_set servers);
enum rule_id blame_malloc_alignment(const struct model_request *request);

/* For bytes that have changed, or that cannot be read. */
enum rule_id blame_damage(const struct model_block *block);

/* For a crash or a hang, should there be one. */
enum rule_id blame_death_in_request(const struct model *model, const struct model_request *request,
                                    bool faults_armed);
enum rule_id blame_death_in_free(const struct scenario_step *step, const struct model_block *block);
enum rule_id blame_death_in_create(const struct recipe *recipe, bool faults_armed);

#endif
