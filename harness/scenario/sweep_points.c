#include "harness/scenario/sweep_points.h"

#include "harness/scenario/legality.h"

static uint64_t call_of(uint64_t number)
{
    return (number + POINTS_PER_CALL - 1) / POINTS_PER_CALL;
}

enum point_manner point_manner(uint64_t number)
{
    return (number - 1) % POINTS_PER_CALL;
}

uint64_t point_of_next_call(uint64_t number)
{
    return call_of(number) * POINTS_PER_CALL + 1;
}

unsigned point_fault_count(uint64_t number)
{
    return number == 0 ? 0 : point_manner(number) > POINT_ONWARDS ? 2 : 1;
}

static size_t first_fault(const struct scenario *scenario)
{
    size_t index = 0;

    while (scenario->steps[index].action != ACTION_FAIL)
        index++;
    return index;
}

/* There are two fail steps in a row. One that has no part waits for a call that never comes. */
void point_aim(struct scenario *point, uint64_t number)
{
    struct scenario_step *faults = &point->steps[first_fault(point)];
    const enum point_manner manner = point_manner(number);

    faults[0].fault.when = number > 0 && manner == POINT_ONWARDS ? FAULT_FROM_CALL : FAULT_AT_CALL;
    faults[0].fault.call = number > 0 ? call_of(number) : UINT64_MAX;
    faults[1].fault.when = FAULT_AT_CALL;
    faults[1].fault.call = number > 0 && manner > POINT_ONWARDS
                               ? call_of(number) + manner - POINT_ONWARDS
                               : UINT64_MAX;
}

struct scenario sweep_point(const struct scenario *workload, uint64_t number)
{
    const size_t fault = first_fault(workload);
    AUTO_SCENARIO struct scenario point = scenario_copy_setup(workload);

    for (size_t i = 0; i < workload->count; i++) {
        scenario_add(&point, &workload->steps[i]);
        if (i == fault)
            scenario_add(&point, &workload->steps[i]);
    }
    point_aim(&point, number);
    return scenario_completed(&point);
}
