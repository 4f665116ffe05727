#include "harness/subject/compiler.h"

#include "harness/base/child.h"
#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/base/path.h"

#include <string.h>

enum { LINK_SECONDS = 120 };

static const struct compiler_family {
    const char *word;
    enum language language;
} families[] = {
    { "c++", LANGUAGE_CXX },       { "g++", LANGUAGE_CXX },
    { "clang++", LANGUAGE_CXX },   { "cxx", LANGUAGE_CXX },
    { "CC", LANGUAGE_CXX },        { "icpx", LANGUAGE_CXX },
    { "icpc", LANGUAGE_CXX },      { "fortran", LANGUAGE_FORTRAN },
    { "flang", LANGUAGE_FORTRAN }, { "flang-new", LANGUAGE_FORTRAN },
    { "fort", LANGUAGE_FORTRAN },  { "ifx", LANGUAGE_FORTRAN },
    { "ftn", LANGUAGE_FORTRAN },   { "f90", LANGUAGE_FORTRAN },
    { "f95", LANGUAGE_FORTRAN },   { "cc", LANGUAGE_C },
    { "clang", LANGUAGE_C },       { "icx", LANGUAGE_C },
    { "nvc", LANGUAGE_C },         { "xlc", LANGUAGE_C },
};

/* Names end in the family's word, and perhaps a version: x86_64-linux-gnu-gcc-12, mpicc. */
static const struct compiler_family *family_of(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        const char *word = families[i].word;

        for (const char *at = basename(name); (at = strstr(at, word)) != NULL; at++) {
            const char *version = at + strlen(word);

            if (version[strspn(version, "-.0123456789")] == '\0')
                return &families[i];
        }
    }
    return NULL;
}

const char *language_ending(enum language language)
{
    static const char *const endings[] = {
        [LANGUAGE_C] = ".c", [LANGUAGE_CXX] = ".cpp", [LANGUAGE_FORTRAN] = ".f90"
    };

    return endings[language];
}

bool compiler_recognised(const char *name)
{
    return family_of(name) != NULL;
}

enum language compiler_language(const char *name)
{
    const struct compiler_family *family = family_of(name);

    return family ? family->language : LANGUAGE_C;
}

/* Links a program that calls the runtime, and has the linker say where it found the routine. */
static bool trace_link(const char *name, const char *scratch, struct text *output)
{
    const enum language language = compiler_language(name);
    const char *code = language == LANGUAGE_FORTRAN
                           ? "interface\n"
                             "integer function f() bind(c, name='omp_get_max_threads')\n"
                             "end function\nend interface\nprint *, f()\nend\n"
                           : "#ifdef __cplusplus\nextern \"C\"\n#endif\n"
                             "int omp_get_max_threads(void);\n"
                             "int main(void) { return omp_get_max_threads(); }\n";
    AUTO_STRINGS struct strings command = { 0 };
    char *error = NULL;

    strings_add(&command, name);
    strings_printf(&command, "%s/main%s", scratch, language_ending(language));
    strings_add(&command, "-fopenmp");
    strings_add(&command, "-Wl,--trace-symbol=omp_get_max_threads");
    strings_add(&command, "-o");
    strings_printf(&command, "%s/main", scratch);

    if (!file_replace(command.items[1], code, strlen(code), &error))
        give_up(EXIT_HARNESS_BROKE, "%s", error);
    return child_capture(command.items, LINK_SECONDS, output) == 0;
}

/* From "[LINKER: ]PATH: [shared ]definition of omp_get_max_threads". */
static char *defining_file(char *trace)
{
    struct lines lines = { .rest = trace };

    for (char *line; (line = lines_next(&lines)) != NULL;) {
        char *end = strstr(line, ": definition of ");

        if (end == NULL)
            end = strstr(line, ": shared definition of ");
        if (end == NULL)
            continue;
        *end = '\0';

        const char *after_linker = strstr(line, ": ");
        return xstrdup(after_linker ? after_linker + 2 : line);
    }
    return NULL;
}

char *compiler_runtime(const char *name, char **error)
{
    AUTO_FREE char *program = path_of_program(name);
    if (program == NULL) {
        refuse(error, "cannot find the compiler '%s'", name);
        return NULL;
    }

    AUTO_FREE char *scratch = path_make_scratch();
    AUTO_TEXT struct text output = { 0 };
    char *runtime = NULL;

    text_add(&output, "");
    if (!trace_link(name, scratch, &output))
        refuse(error, "%s cannot link an OpenMP program; is its runtime installed?\n%.1000s", name,
               output.bytes);
    else if ((runtime = defining_file(output.bytes)) == NULL)
        refuse(error, "cannot tell which runtime %s links; give the library's path", name);
    path_remove_tree(scratch);
    return runtime;
}
