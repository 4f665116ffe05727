/* Every form of the allocate clause: each construct, with each kind of copy of each shape. */
#include "harness/base/memory.h"
#include "harness/case/compiled/form.h"
#include "harness/case/compiled/program.h"

#include <string.h>

enum {
    FIRST = 1 << COPY_FIRSTPRIVATE,
    BOTH = 1 << COPY_PRIVATE | FIRST,
    LAST = 1 << COPY_LASTPRIVATE,
    LINEAR = 1 << COPY_LINEAR,
    REDUCTION = 1 << COPY_REDUCTION,
    IN_REDUCTION = 1 << COPY_IN_REDUCTION,
};

/*
 * simd and loop do not take the clause. Where one is the innermost construct it makes copies of
 * its own, which hide the others, except of what is firstprivate.
 */
static const struct {
    const char *name;
    unsigned copies;
} constructs[] = {
    { "parallel", BOTH | REDUCTION },
    { "for", BOTH | LAST | LINEAR | REDUCTION },
    { "sections", BOTH | LAST | REDUCTION },
    { "single", BOTH },
    { "scope", BOTH | REDUCTION },
    { "task", BOTH | IN_REDUCTION },
    { "taskloop", BOTH | LAST | REDUCTION | IN_REDUCTION },
    { "teams", BOTH | REDUCTION },
    { "distribute", BOTH | LAST },
    { "for simd", FIRST },
    { "parallel for", BOTH | LAST | LINEAR | REDUCTION },
    { "parallel for simd", FIRST },
    { "parallel loop", FIRST },
    { "parallel sections", BOTH | LAST | REDUCTION },
    { "parallel workshare", BOTH },
    { "parallel masked", BOTH | REDUCTION },
    { "taskloop simd", FIRST },
    { "masked taskloop", BOTH | LAST | REDUCTION },
    { "masked taskloop simd", FIRST },
    { "parallel masked taskloop", BOTH | LAST | REDUCTION },
    { "parallel masked taskloop simd", FIRST },
    { "distribute simd", FIRST },
    { "distribute parallel for", BOTH | LAST | REDUCTION },
    { "distribute parallel for simd", FIRST },
    { "teams distribute", BOTH | LAST | REDUCTION },
    { "teams distribute simd", FIRST },
    { "teams distribute parallel for", BOTH | LAST | REDUCTION },
    { "teams distribute parallel for simd", FIRST },
    { "teams loop", FIRST },
    { "target", BOTH },
    { "target simd", FIRST },
    { "target parallel", BOTH | REDUCTION },
    { "target parallel for", BOTH | LAST | LINEAR | REDUCTION },
    { "target parallel for simd", FIRST },
    { "target parallel loop", FIRST },
    { "target teams", BOTH | REDUCTION },
    { "target teams distribute", BOTH | LAST | REDUCTION },
    { "target teams distribute simd", FIRST },
    { "target teams distribute parallel for", BOTH | LAST | REDUCTION },
    { "target teams distribute parallel for simd", FIRST },
    { "target teams loop", FIRST },
};

static const char *const shape_names[SHAPE_COUNT] = { "scalar", "array", "vla", "object", "wide" };
static const char *const shape_words[SHAPE_COUNT] = {
    "an integer", "an array", "an array of variable length", "an object", "aligned to 512 bytes",
};

struct table {
    struct compiled_suite *suite;
    struct toolchain *toolchain;
    bool is_fortran;
    const char *types;
    const char *routines;    /* The probe for what the prelude calls. */
    const char *preludes[2]; /* The second requires dynamic allocators. */
    size_t count;
};

static bool is_dynamic(const struct form *form)
{
    return form_has_leaf(form, "target") && form->modifiers == WITH_ALIGN;
}

/* The runtime makes the copies of these, and may put several in one block. */
static bool is_task_reduction(const struct form *form)
{
    return form->copy >= COPY_REDUCTION && strstr(form->construct, "task") != NULL;
}

static const char *family_of(const struct form *form)
{
    if (is_task_reduction(form))
        return "a task reduction";
    if (form_has_leaf(form, "target"))
        return "a target construct";
    if (strstr(form->construct, "task") != NULL)
        return "a task";
    return form->shape == SHAPE_VLA ? shape_words[SHAPE_VLA] : "a team's construct";
}

static void add_probe_of(const struct table *table, struct piece *piece, const struct form *form)
{
    AUTO_FREE char *source = form_source(form, NULL);
    const bool needs_line = is_dynamic(form) && !table->is_fortran;

    strings_printf(&piece->probes, "%s%s%s", table->types,
                   needs_line ? "#pragma omp requires dynamic_allocators\n" : "", source);
}

static struct piece *add_piece(struct table *table, const struct form *form)
{
    const bool on_target = form_has_leaf(form, "target");
    struct piece piece = {
        .toolchain = table->toolchain,
        .dialect = { .is_recent = form->modifiers == WITH_ALIGN || form_has_leaf(form, "scope") ||
                                  form_has_leaf(form, "masked"),
                     .has_target = on_target },
        .function = format_string("form_%zu", table->count++),
        .prelude = table->preludes[is_dynamic(form)],
        .is_wanted = form->modifiers == WITHOUT_CLAUSE,
        .eager_probes = 2,
    };
    struct form simpler = *form;

    piece.code = form_source(form, piece.function);
    /* Those without the clause are seldom needed, so few are built at a time. */
    piece.batch = format_string("%d %d %s", piece.dialect.is_recent, on_target + is_dynamic(form),
                                form->modifiers == WITHOUT_CLAUSE ? form->construct : "");

    strings_add(&piece.probes, table->routines);
    simpler.construct = on_target ? "target" : "parallel";
    simpler.copy = COPY_FIRSTPRIVATE;
    simpler.shape = SHAPE_SCALAR;
    add_probe_of(table, &piece, &simpler);
    simpler.construct = form->construct;
    add_probe_of(table, &piece, &simpler);
    simpler.copy = form->copy;
    add_probe_of(table, &piece, &simpler);
    add_probe_of(table, &piece, form);
    return suite_add_piece(table->suite, piece);
}

static struct compiled_program *add_case(struct table *table, const struct form *form,
                                         struct compiled_program program, enum rule_id rule)
{
    AUTO_FREE char *directive = form_directive(form);

    if (form->modifiers != WITHOUT_CLAUSE) {
        program.name = format_string("%s.%s.%s", form->construct, copy_names[form->copy],
                                     form->modifiers == DEFAULT_ALLOCATOR ? "default"
                                     : is_dynamic(form)                   ? "align"
                                                        : shape_names[form->shape]);
        for (char *blank; (blank = strchr(program.name, ' ')) != NULL;)
            *blank = '_';
    }
    program.rule = rule_of(rule);
    program.piece = program.piece ? program.piece : add_piece(table, form);
    program.where = xstrdup("harness/case/compiled/table.c");
    program.description = format_string("'%s', where v is %s", directive, shape_words[form->shape]);
    program.family = family_of(form);
    return suite_add_program(table->suite, program);
}

#define JUDGED(its_aspect, ...) ((struct compiled_program){ .aspect = (its_aspect), __VA_ARGS__ })

static const struct compiled_program *add_without_clause(struct table *table, struct form form)
{
    form.modifiers = WITHOUT_CLAUSE;
    return add_case(table, &form, JUDGED(ASPECT_VALUES, .control = NULL), RULE_CLAUSE_ALLOCATOR);
}

/* Returns the case on the allocator, which the others rest on. */
static const struct compiled_program *add_named(struct table *table, const struct form *form)
{
    const struct compiled_program *control = add_without_clause(table, *form);
    const enum aspect aspect = is_task_reduction(form) ? ASPECT_JOINT_ALLOCATOR : ASPECT_ALLOCATOR;

    if (form_has_leaf(form, "target"))
        return add_case(table, form, JUDGED(ASPECT_ALLOCATOR, .control = control),
                        RULE_TARGET_CLAUSE);
    control = add_case(table, form, JUDGED(aspect, .control = control), RULE_CLAUSE_ALLOCATOR);
    add_case(table, form, JUDGED(ASPECT_RELEASE, .control = control, .piece = control->piece),
             RULE_CLAUSE_RELEASE);
    add_case(table, form, JUDGED(ASPECT_ABORT, .control = control, .piece = control->piece),
             RULE_CLAUSE_NULL_ABORTS);
    return control;
}

/* These do not depend on the kind of copy, so each construct has them once. */
static void add_modifiers(struct table *table, struct form form,
                          const struct compiled_program *control)
{
    const bool on_target = form_has_leaf(&form, "target");

    form.modifiers = WITH_ALIGN;
    add_case(
        table, &form,
        JUDGED(ASPECT_ALIGNMENT, .control = on_target ? add_without_clause(table, form) : control),
        on_target ? RULE_TARGET_CLAUSE : RULE_CLAUSE_ALIGN);
    if (on_target)
        return;

    /* The text does not say which default allocator the initial tasks of a league have. */
    form.modifiers = DEFAULT_ALLOCATOR;
    if (!form_has_leaf(&form, "teams") && !form_has_leaf(&form, "distribute"))
        add_case(table, &form, JUDGED(ASPECT_ALLOCATOR, .control = control), RULE_CLAUSE_ALLOCATOR);

    form.modifiers = NAMED_ALLOCATOR;
    form.shape = SHAPE_WIDE;
    if (!table->is_fortran)
        add_case(table, &form, JUDGED(ASPECT_ALIGNMENT, .control = control),
                 RULE_CLAUSE_TYPE_ALIGNMENT);
}

static bool is_legal(const struct form *form)
{
    const bool is_cxx = form->language == LANGUAGE_CXX;

    if (form_has_leaf(form, "workshare") && form->language != LANGUAGE_FORTRAN)
        return false;
    if (form->shape == SHAPE_SCALAR || form->copy == COPY_LINEAR)
        return form->shape == SHAPE_SCALAR;
    /* A device may be unable to hold the other two. */
    return form->shape == SHAPE_ARRAY ||
           (!form_has_leaf(form, "target") && form->shape == (is_cxx ? SHAPE_OBJECT : SHAPE_VLA));
}

static void add_construct(struct table *table, const char *name, unsigned copies)
{
    struct form form = { .construct = name, .language = table->toolchain->compiler.language };

    for (form.copy = 0; form.copy < COPY_COUNT; form.copy++) {
        for (form.shape = 0; form.shape < SHAPE_WIDE && (copies >> form.copy & 1); form.shape++) {
            if (!is_legal(&form))
                continue;

            const struct compiled_program *named = add_named(table, &form);
            if (form.copy == COPY_FIRSTPRIVATE && form.shape == SHAPE_SCALAR)
                add_modifiers(table, form, named);
        }
    }
}

void add_forms(struct compiled_suite *suite, struct toolchain *toolchain)
{
    const enum language language = toolchain->compiler.language;
    const bool is_fortran = language == LANGUAGE_FORTRAN;
    AUTO_FREE char *types = is_fortran ? xstrdup("") : read_program("table/types.h");
    AUTO_FREE char *judge = read_program(is_fortran ? "table/judge.f90" : "table/judge.c");
    AUTO_FREE char *routines = read_probe(toolchain, "routines");
    struct table table = { suite, toolchain, is_fortran, types, routines, { NULL }, 0 };

    for (size_t dynamic = 0; dynamic < 2; dynamic++) {
        strings_printf(&suite->preludes, "%s%s", judge,
                       dynamic && !is_fortran ? "#pragma omp requires dynamic_allocators\n" : "");
        table.preludes[dynamic] = suite->preludes.items[suite->preludes.count - 1];
    }
    for (size_t i = 0; i < COUNT_OF(constructs); i++)
        add_construct(&table, constructs[i].name, constructs[i].copies);
}
