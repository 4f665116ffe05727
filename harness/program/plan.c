#include "harness/program/plan.h"

#include "harness/base/escape.h"
#include "harness/base/in_guest.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/launch/fault_text.h"
#include "harness/launch/machine.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

const char *const when_full_names[] = {
    [WHEN_FULL_KERNEL] = "kernel",
    [WHEN_FULL_NULL] = "null",
    [WHEN_FULL_SPILL] = "spill",
    [WHEN_FULL_KILL] = "kill",
};

struct run_plan plan_for(char **program, uint64_t seed)
{
    return (struct run_plan){ .program = program, .setting = SETTING_HBW, .seed = seed };
}

static void note_choice(struct run_plan *plan, const struct machine_choice *choice)
{
    plan->choice = *choice;
    plan->capacity = nodes_size(&plan->shape, plan->shape.hbw);
    if (choice->hbw == 0 && plan->setting == SETTING_HBW)
        plan->setting = SETTING_NO_HBW;
}

void plan_use_real_nodes(struct run_plan *plan, const struct machine_choice *choice)
{
    plan->shape = nodes_of_this_machine();
    plan->shape.hbw = choice->hbw != 0 ? nodes_really_hbw(&plan->shape) : 0;
    plan->run.is_real = plan->shape.hbw != 0;
    if (choice->hbw != HBW_NOT_CHOSEN || choice->file == NULL)
        nodes_resize_hbw(&plan->shape, choice->hbw);
    note_choice(plan, choice);
}

bool plan_choose_machine(struct run_plan *plan, const struct machine_choice *choice, char **error)
{
    struct description description;

    if (choice->file == NULL && choice->hbw == HBW_NOT_CHOSEN && machine_survey()->has_hbw)
        plan_use_real_nodes(plan, choice);
    if (plan->run.is_real)
        return true;
    if (!choice_describe(choice, &description, error))
        return false;
    if (description.lacks_distances && nodes_count_of(description.shape.nodes) > 2)
        complain("%s gives no distances between its nodes, so they are guessed; run `numactl -H` "
                 "as the program to see them",
                 choice->file);
    plan->shape = description.shape;
    plan->seats = description.seats;
    note_choice(plan, choice);
    return true;
}

void plan_lift_limit(struct run_plan *plan, const struct run_plan *limited)
{
    plan->shape = limited->shape;
    plan->seats = limited->seats;
    plan->run.is_real = limited->run.is_real;
    if (plan->shape.hbw == 0)
        nodes_add_hbw(&plan->shape, CAPACITY_UNLIMITED);
    nodes_resize_hbw(&plan->shape, CAPACITY_UNLIMITED);
    plan->capacity = CAPACITY_UNLIMITED;
}

static bool add_site_fault(struct run_plan *plan, const char *text, char **error)
{
    const char *digits = text + strlen(SITE_POINT_PREFIX);
    char *when = NULL;
    uint64_t id = strtoull(digits, &when, 16);
    struct fault fault;

    if (!isxdigit((unsigned char)*digits) || id == 0 || (*when != '\0' && *when != ':'))
        return refuse(error, "a site is named by the hex digits that a sweep or a report gives");
    if (plan->run.site_fault.id != 0)
        return refuse(error, "only one site can be failed in a run");

    AUTO_FREE char *as_point = format_string("malloc%s", when);
    if (!fault_parse(as_point, plan->seed, &fault, error))
        return false;
    if (fault.when == FAULT_BY_CHANCE)
        return refuse(error, "a site fails at a call, or from a call on, but not by chance");

    plan->run.site_fault.id = id;
    plan->run.site_fault.call = fault.call;
    plan->run.site_fault.persists = fault.when == FAULT_FROM_CALL;
    return true;
}

bool plan_add_fault(struct run_plan *plan, const char *text, char **error)
{
    struct record_run *run = &plan->run;

    strings_add(&plan->faults, text);
    if (starts_with(text, SITE_POINT_PREFIX))
        return add_site_fault(plan, text, error);
    if (run->fault_count == RUN_FAULTS_MAX)
        return refuse(error, "at most %d faults can be armed", RUN_FAULTS_MAX);
    return fault_parse(text, plan->seed, &run->faults[run->fault_count++], error);
}

static void add_capacity(struct text *text, uint64_t capacity)
{
    static const char *const units[] = { "", "K", "M", "G" };
    size_t unit = 0;

    for (; capacity > 0 && capacity % KIB == 0 && unit + 1 < COUNT_OF(units); unit++)
        capacity /= KIB;
    text_printf(text, " --hbw %" PRIu64 "%s", capacity, units[unit]);
}

char *plan_replay(const struct run_plan *plan)
{
    struct text text = { 0 };
    AUTO_FREE char *command_line = plan_command_line(plan);

    text_add(&text, guest_is_inside() ? "ompact run --vm" : "ompact run");
    text_add_option(&text, "machine", plan->choice.file);
    text_add_option(&text, "hbw-nodes", plan->choice.hbw_nodes);
    if (plan->setting == SETTING_NO_MEMKIND)
        text_add_option(&text, "setting", setting_name(plan->setting));
    else if (plan->choice.hbw != HBW_NOT_CHOSEN)
        add_capacity(&text, plan->choice.hbw);
    if (plan->when_full != WHEN_FULL_KERNEL)
        text_add_option(&text, "when-full", when_full_names[plan->when_full]);
    if (plan->subject != NULL)
        text_add_option(&text, "subject", plan->subject->name);
    for (size_t i = 0; i < plan->faults.count; i++)
        text_add_option(&text, "fail", plan->faults.items[i]);
    if (plan->run.follows_malloc)
        text_add(&text, " --with-malloc");
    if (plan->run.finds_leaks)
        text_add(&text, " --leaks");
    text_printf(&text, " --seed %" PRIu64 " -- %s", plan->seed, command_line);
    return text_take(&text);
}

char *plan_command_line(const struct run_plan *plan)
{
    struct text text = { 0 };

    for (char **word = plan->program; *word != NULL; word++) {
        if (word != plan->program)
            text_add(&text, " ");
        text_add_shell_word(&text, *word);
    }
    return text_take(&text);
}

void plan_free(struct run_plan *plan)
{
    strings_free(&plan->faults);
}
