#include "harness/repro/calls.h"

#include "harness/base/number.h"

struct c_expression c_format(const char *format, ...)
{
    struct c_expression expression;

    SET_TEXT_FROM_ARGUMENTS(expression.text, format);
    return expression;
}

struct c_expression c_size(size_t size)
{
    if (size == SIZE_MAX)
        return c_format("SIZE_MAX");
    if (size > SIZE_MAX - GIB)
        return c_format("SIZE_MAX - %zu", SIZE_MAX - size);
    return c_format(size >= GIB ? "0x%zx" : "%zu", size);
}

struct c_expression c_allocator(unsigned id)
{
    return id < CONSTANT_COUNT ? c_format("%s", constant_name(id))
                               : c_format("a[%u]", id - CONSTANT_COUNT);
}

struct c_expression c_trait_value(struct omp_trait trait)
{
    return trait.form == TRAIT_NUMBER ? c_size(trait.value) : c_allocator((unsigned)trait.value);
}

struct c_expression c_request(const struct omp_request *request, unsigned allocator,
                              const char *old_block, const char *old_allocator)
{
    AUTO_TEXT struct text arguments = { 0 };

    if (request->routine == ROUTINE_REALLOC)
        text_printf(&arguments, "%s, ", old_block);
    if (routine_is_aligned(request->routine))
        text_printf(&arguments, "%s, ", c_size(request->alignment).text);
    if (routine_zeroes(request->routine))
        text_printf(&arguments, "%s, ", c_size(request->count).text);
    text_printf(&arguments, "%s, %s", c_size(request->size).text, c_allocator(allocator).text);
    if (request->routine == ROUTINE_REALLOC)
        text_printf(&arguments, ", %s", old_allocator);
    return c_format("%s(%s)", routine_name(request->routine), arguments.bytes);
}

void c_create(struct c_writer *writer, unsigned id, enum c_helper guard, enum constant space,
              const struct omp_traits *traits, size_t told)
{
    static const char *const openings[HELPER_COUNT] = {
        [HELPER_NONE] = "", [HELPER_CREATED] = "created(", [HELPER_DECLINED] = "declined("
    };
    const char *closing = guard == HELPER_NONE ? "" : ")";
    const struct c_expression start =
        c_format("%s = %somp_init_allocator(%s, %zu", c_allocator(id).text, openings[guard],
                 constant_name(space), told);

    writer->uses[guard] = true;
    if (traits_count(traits) == 0) {
        c_line(writer, "%s, NULL)%s;", start.text, closing);
        return;
    }
    c_line(writer, "%s, (omp_alloctrait_t[]){", start.text);
    for (unsigned i = 0; i < traits_count(traits); i++)
        c_line(writer, "{ %s, %s },", constant_name(traits->at[i].key),
               c_trait_value(traits->at[i]).text);
    c_line(writer, "})%s;", closing);
}
