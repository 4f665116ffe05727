#include "harness/repro/writer.h"

#include "harness/base/escape.h"

static struct c_function *open_function(struct c_writer *writer)
{
    return writer->threads.depth > 0 ? &writer->threads : &writer->steps;
}

void c_line(struct c_writer *writer, const char *format, ...)
{
    struct c_function *function = open_function(writer);
    va_list arguments;

    /* A journal that the subject has overwritten may close more than it opens. */
    function->depth -= format[0] == '}' && function->depth > 0;
    text_printf(&function->code, "%*s", format[0] == '#' ? 0 : 4 * (int)function->depth, "");
    va_start(arguments, format);
    text_vprintf(&function->code, format, arguments);
    va_end(arguments);
    text_add(&function->code, "\n");
    function->depth += ends_with(format, "{");
}

void c_call_with_text(struct c_writer *writer, const char *function, const char *string)
{
    AUTO_TEXT struct text literal = { 0 };

    text_add_c_literal(&literal, string);
    c_line(writer, "%s(%s);", function, literal.bytes);
}

void c_set_variable(struct c_writer *writer, const char *name, const char *value)
{
    AUTO_TEXT struct text arguments = { 0 };

    text_add_c_literal(&arguments, name);
    text_add(&arguments, ", ");
    text_add_c_literal(&arguments, value);
    writer->uses[HELPER_RESTART_WITH] = true;
    c_line(writer, "restart_with(%s);", arguments.bytes);
}

void c_open_steps(struct c_writer *writer)
{
    c_line(writer, "static void steps(void)\n{");
}

void c_open_team(struct c_writer *writer, size_t threads)
{
    c_line(writer, "#pragma omp parallel num_threads(%zu)", threads);
    c_line(writer, "{");
    c_line(writer, "assume(omp_get_num_threads() == %zu, \"the team is too small\");", threads);
}

void c_open_turn(struct c_writer *writer, size_t thread)
{
    c_line(writer, "if (omp_get_thread_num() == %zu) {", thread);
}

void c_open_task(struct c_writer *writer)
{
    c_line(writer, "#pragma omp task if (0)");
    c_line(writer, "{");
}

void c_open_thread(struct c_writer *writer, unsigned thread)
{
    const unsigned number = ++writer->thread_functions;

    writer->uses[HELPER_ON_THREAD] = true;
    c_line(writer, "on_thread(%u, thread_steps_%u);", thread, number);
    text_printf(&writer->threads.code, "static void thread_steps_%u(void)\n{\n", number);
    writer->threads.depth = 1;
}

void c_close(struct c_writer *writer)
{
    c_line(writer, open_function(writer)->depth == 1 ? "}\n" : "}");
}

void c_close_to(struct c_writer *writer, unsigned depth)
{
    while (writer->threads.depth > 0 || writer->steps.depth > depth)
        c_close(writer);
}

void c_barrier(struct c_writer *writer)
{
    c_line(writer, "#pragma omp barrier");
}

void c_exit_thread(struct c_writer *writer, unsigned thread)
{
    writer->uses[HELPER_ON_THREAD] = true;
    c_line(writer, "on_thread(%u, NULL);", thread);
}
