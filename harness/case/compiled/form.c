/* suites/compiled/table/judge.c says what a form is given and has to record. */
#include "harness/case/compiled/form.h"

#include "harness/base/memory.h"

#include <string.h>

#define C_PARAMETERS "omp_allocator_handle_t pool, int n, uintptr_t *at)\n{\n"

const char *const copy_names[COPY_COUNT] = {
    "private", "firstprivate", "lastprivate", "linear", "reduction", "in_reduction",
};

/* In C and in Fortran: how v is declared, and the integer in it. */
static const struct {
    const char *declaration[2];
    const char *number[2];
} shapes[SHAPE_COUNT] = {
    [SHAPE_SCALAR] = { { "int v", "integer, target :: v" }, { "v", "v" } },
    [SHAPE_ARRAY] = { { "int v[25] = { 0 }", "integer, target :: v(25)" }, { "v[0]", "v(1)" } },
    [SHAPE_VLA] = { { "int v[n]", "integer, target :: v(n)" }, { "v[0]", "v(1)" } },
    [SHAPE_OBJECT] = { { "object v" }, { "v.number" } },
    [SHAPE_WIDE] = { { "wide v" }, { "v.number" } },
};

/* The code under way. */
struct writer {
    const struct form *form;
    bool is_fortran;
    bool is_probe;
    struct text text;
};

bool form_has_leaf(const struct form *form, const char *leaf)
{
    AUTO_FREE char *leaves = format_string(" %s ", form->construct);
    AUTO_FREE char *word = format_string(" %s ", leaf);

    return strstr(leaves, word) != NULL;
}

static bool is_loop(const struct form *form)
{
    return form_has_leaf(form, "for") || form_has_leaf(form, "simd") ||
           form_has_leaf(form, "distribute") || ends_with(form->construct, "loop");
}

static bool uses_allocators(const struct form *form)
{
    return form_has_leaf(form, "target") && form->modifiers == NAMED_ALLOCATOR;
}

static void add_construct(struct text *out, const struct form *form)
{
    const char *loop = form->language == LANGUAGE_FORTRAN ? strstr(form->construct, "for") : NULL;

    if (loop == NULL)
        text_add(out, form->construct);
    else
        text_printf(out, "%.*sdo%s", (int)(loop - form->construct), form->construct, loop + 3);
}

static void add_allocate(struct text *out, const struct form *form)
{
    const bool on_target = form_has_leaf(form, "target");

    if (form->modifiers == NAMED_ALLOCATOR)
        text_printf(out, " allocate(%s: v)", on_target ? "own" : "pool");
    else if (form->modifiers == DEFAULT_ALLOCATOR)
        text_add(out, " allocate(v)");
    else if (form->modifiers == WITH_ALIGN)
        text_printf(out, " allocate(allocator(%s), align(512): v)",
                    on_target ? "omp_default_mem_alloc" : "pool");
}

char *form_directive(const struct form *form)
{
    struct text out = { 0 };

    add_construct(&out, form);
    text_printf(&out, " %s(%sv)", copy_names[form->copy],
                form->copy >= COPY_REDUCTION ? "+: " : "");
    add_allocate(&out, form);
    return text_take(&out);
}

static void add_line(struct writer *out, const char *in_c, const char *in_fortran)
{
    const char *line = out->is_fortran ? in_fortran : in_c;

    if (line != NULL)
        text_printf(&out->text, "    %s\n", line);
}

static void add_sentinel(struct writer *out, const char *directive)
{
    text_printf(&out->text, "%s %s", out->is_fortran ? "    !$omp" : "#pragma omp", directive);
}

/* Those that the form's own has to be nested in, outermost first. */
static struct strings outer_constructs(const struct form *form)
{
    const char *name = form->construct;
    struct strings outer = { 0 };

    if (starts_with(name, "distribute"))
        strings_add(&outer, "teams num_teams(1)");
    else if (!starts_with(name, "parallel") && !starts_with(name, "t"))
        strings_add(&outer, "parallel num_threads(2)");
    if (starts_with(name, "task")) {
        strings_add(&outer, "parallel num_threads(2)");
        strings_add(&outer, "single");
    }
    if (form->copy == COPY_IN_REDUCTION) {
        AUTO_TEXT struct text group = { 0 };

        text_add(&group, "taskgroup task_reduction(+: v)");
        add_allocate(&group, form);
        strings_add(&outer, group.bytes);
    }
    return outer;
}

static void add_own_directive(struct writer *out)
{
    const struct form *form = out->form;
    AUTO_FREE char *directive = form_directive(form);
    AUTO_TEXT struct text more = { 0 };

    if (form_has_leaf(form, "target"))
        text_add(&more, out->is_fortran ? " map(at)" : " map(at[0:6])");
    if (uses_allocators(form))
        text_add(&more, " uses_allocators(own(traits))");
    if (form_has_leaf(form, "teams"))
        text_add(&more, " num_teams(1)");
    if (form_has_leaf(form, "parallel"))
        text_add(&more, " num_threads(2)");
    if (form_has_leaf(form, "taskloop"))
        text_add(&more, " num_tasks(1)");
    add_sentinel(out, directive);
    if (out->is_fortran && more.length > 0)
        text_add(&out->text, " &\n    !$omp  ");
    text_printf(&out->text, "%s\n", text_string(&more));
}

static void add_body(struct writer *out)
{
    const struct form *form = out->form;
    const bool fortran = out->is_fortran;
    const bool on_all_threads =
        ends_with(form->construct, "parallel") || form_has_leaf(form, "scope");
    const char *slot = is_loop(form) ? "i" : on_all_threads ? "omp_get_thread_num()" : "0";
    const char *number = shapes[form->shape].number[fortran];
    struct text *text = &out->text;

    text_printf(text,
                fortran ? "      at(%s) = transfer(c_loc(v), at(0))\n"
                        : "        at[%s] = (uintptr_t)&v;\n",
                slot);
    if (!out->is_probe && (form->copy == COPY_FIRSTPRIVATE || form->copy == COPY_LINEAR))
        text_printf(text,
                    fortran ? "      at(2 + %s) = %s - 5%s\n" : "        at[2 + %s] = %s - 5%s;\n",
                    slot, number, form->copy == COPY_LINEAR ? " - i" : "");
    if (form->copy == COPY_LASTPRIVATE)
        text_printf(text, fortran ? "      %s = 7\n" : "        %s = 7;\n", number);
    else if (form->copy >= COPY_LINEAR)
        text_printf(text, fortran ? "      %s = %s + 1\n" : "        %s = %s + 1;\n", number,
                    number);
}

static void add_constructs(struct writer *out)
{
    const struct form *form = out->form;
    AUTO_STRINGS struct strings outer = outer_constructs(form);

    for (size_t i = 0; i < outer.count; i++) {
        add_sentinel(out, outer.items[i]);
        text_add(&out->text, "\n");
    }
    add_own_directive(out);
    if (is_loop(form))
        add_line(out, "for (int i = 0; i < 2; i++) {", "do i = 0, 1");
    else
        add_line(out, form_has_leaf(form, "sections") ? "{ {" : "{", NULL);
    add_body(out);
    add_line(out, form_has_leaf(form, "sections") ? "} }" : "}", is_loop(form) ? "end do" : NULL);
    if (!out->is_fortran)
        return;

    if (!is_loop(form))
        text_printf(&out->text, "    !$omp end %s\n", form->construct);
    for (size_t i = outer.count; i-- > 0;)
        text_printf(&out->text, "    !$omp end %.*s\n", (int)strcspn(outer.items[i], " "),
                    outer.items[i]);
}

static void add_declarations(struct writer *out, const char *function)
{
    const struct form *form = out->form;

    text_printf(&out->text,
                out->is_fortran ? "\nrecursive subroutine %s(pool, n, at) bind(c)\n"
                : form->language == LANGUAGE_CXX ? "\nextern \"C\" void %s(" C_PARAMETERS
                                                 : "\nvoid %s(" C_PARAMETERS,
                function);
    add_line(out, NULL, "use iso_c_binding\n    use omp_lib\n    implicit none");
    if (form_has_leaf(form, "target") && form->modifiers == WITH_ALIGN)
        add_line(out, NULL, "!$omp requires dynamic_allocators");
    add_line(out, NULL,
             "integer(omp_allocator_handle_kind) :: pool\n    integer(c_int) :: n, i\n"
             "    integer(c_intptr_t) :: at(0:5)");
    if (uses_allocators(form))
        add_line(out,
                 "const omp_alloctrait_t traits[1] = { { omp_atk_alignment, 4096 } };\n"
                 "    omp_allocator_handle_t own = omp_null_allocator;",
                 "type(omp_alloctrait), parameter :: traits(1) = "
                 "[omp_alloctrait(omp_atk_alignment, 4096)]\n"
                 "    integer(omp_allocator_handle_kind) :: own");
    text_printf(&out->text, "    %s%s\n\n", shapes[form->shape].declaration[out->is_fortran],
                out->is_fortran ? "" : ";");
}

char *form_source(const struct form *form, const char *function)
{
    const bool fortran = form->language == LANGUAGE_FORTRAN;
    struct writer out = { form, fortran, function == NULL, { 0 } };
    const char *number = shapes[form->shape].number[fortran];

    add_declarations(&out, function ? function : "probe");
    if (!out.is_probe) {
        if (form->modifiers == DEFAULT_ALLOCATOR)
            add_line(&out, "omp_set_default_allocator(pool);",
                     "call omp_set_default_allocator(pool)");
        add_line(&out, form->shape == SHAPE_VLA ? "memset(v, 0, sizeof v);" : NULL, "v = 0");
        text_printf(&out.text, fortran ? "    %s = 5\n" : "    %s = 5;\n", number);
        add_line(&out, "at[4] = (uintptr_t)&v;", "at(4) = transfer(c_loc(v), at(0))");
    }
    add_constructs(&out);
    if (!out.is_probe && form->copy >= COPY_LASTPRIVATE && form->copy != COPY_LINEAR)
        text_printf(&out.text, fortran ? "    if (%s <= 5) at(5) = 1\n" : "    at[5] = %s <= 5;\n",
                    number);
    text_add(&out.text, fortran ? "end subroutine\n" : "}\n");
    return text_take(&out.text);
}

char *form_main(enum language language, const char *function, enum aspect aspect)
{
    if (language != LANGUAGE_FORTRAN)
        return format_string("\nint main(void)\n{\n    judge(%s, %d);\n}\n", function, (int)aspect);
    return format_string("\nprogram main\n    use iso_c_binding\n    interface\n"
                         "      subroutine %s() bind(c)\n      end subroutine\n"
                         "      subroutine judge(form, aspect) bind(c)\n        import\n"
                         "        type(c_funptr), value :: form\n"
                         "        integer(c_int), value :: aspect\n      end subroutine\n"
                         "    end interface\n    call judge(c_funloc(%s), %d_c_int)\nend program\n",
                         function, function, (int)aspect);
}
