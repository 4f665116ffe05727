/* OMP_ALLOCATOR beside other variables: its forms for devices, and OMP_DISPLAY_ENV. */
#include "suites/conformance/environment.h"

#include <string.h>

enum { CLAIM_OF_6_0 = 202411 };

static const char *const rivals[] = {
    NULL,
    "OMP_ALLOCATOR_DEV=omp_high_bw_mem_alloc",
    "OMP_ALLOCATOR_ALL=omp_high_bw_mem_alloc",
};

static struct variable_value default_beside_a_rival(struct case_row row)
{
    return (struct variable_value){ .text = "omp_default_mem_alloc", .other = ROW(rivals) };
}

/* OMP_ALLOCATOR decides on the host, whatever its forms for devices say. */
CASE(host_form_wins, .rule = RULE_ENV_HOST_FORM, .rows = { EACH(rivals) },
     .variable = default_beside_a_rival, WITH_HBW)
{
    if (ROW(rivals))
        EXPECT_DEFAULT(DEFAULT_MEM, "the variable without a suffix is the host's");
    else if (case_handle(get_default()) != case_handle(DEFAULT_MEM))
        case_blocked_all(RULE_ENV_PREDEFINED, "the name does not work even by itself");
}

static const char *const values_for_all[] = {
    "OMP_ALLOCATOR_ALL=omp_high_bw_mem_alloc",
    "OMP_ALLOCATOR_ALL=OMP_HIGH_BW_MEM_ALLOC",
};

static struct variable_value only_for_all(struct case_row row)
{
    return (struct variable_value){ .is_unset = true, .other = ROW(values_for_all) };
}

/* Without OMP_ALLOCATOR, OMP_ALLOCATOR_ALL gives the host its default allocator. */
CASE(form_for_all_reaches_the_host, .rule = RULE_ENV_ALL, .rows = { EACH(values_for_all) },
     .variable = only_for_all, WITH_HBW)
{
    struct allocator *named = case_predefined(ALLOCATOR_HIGH_BW);
    const unsigned claim = case_calling("omp_get_default_allocator()")->claim;

    case_returned();
    if (ROW(values_for_all) == values_for_all[0] && claim < CLAIM_OF_6_0 &&
        case_handle(get_default()) != case_handle(named))
        case_skip_all("the subject neither claims OpenMP 6.0 nor takes OMP_ALLOCATOR_ALL");
    EXPECT_DEFAULT(named, "OMP_ALLOCATOR_ALL names it, and OMP_ALLOCATOR is not set");
}

static struct variable_value displayed_name(struct case_row row)
{
    (void)row;
    return (struct variable_value){ .text = "omp_high_bw_mem_alloc",
                                    .other = "OMP_DISPLAY_ENV=true" };
}

/* A line may start with the devices that it is for. One that has the value is enough. */
static struct output_finding read_display(const char *output)
{
    struct output_finding finding = {
        .expected = "the display has OMP_ALLOCATOR = 'omp_high_bw_mem_alloc'",
        .observed = "it has no such variable",
    };

    if (!strstr(output, "OPENMP DISPLAY ENVIRONMENT BEGIN") ||
        !strstr(output, "OPENMP DISPLAY ENVIRONMENT END"))
        return (struct output_finding){ .skip = "the subject prints no whole display" };
    for (const char *at = output; (at = strstr(at, "OMP_ALLOCATOR")) != NULL; at++) {
        const char *value = strcasestr(at, "omp_high_bw_mem_");

        if (value && value < at + strcspn(at, "\n"))
            return (struct output_finding){ 0 };
        finding.observed = "it has another value";
    }
    return finding;
}

/* OMP_DISPLAY_ENV shows the default allocator that OMP_ALLOCATOR gave. */
CASE(is_displayed, .rule = RULE_ENV_DISPLAY, .variable = displayed_name, WITH_HBW,
     .reads_output = read_display, .reproducer = "displayed.c")
{
    if (case_handle(get_default()) != case_constant(ALLOCATOR_HIGH_BW))
        case_blocked(RULE_ENV_PREDEFINED, "the name does not work");
    EXPECT_SURVIVAL();
}
