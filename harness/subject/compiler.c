#include "harness/subject/compiler.h"

#include "harness/base/child.h"
#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/base/path.h"

#include <fnmatch.h>
#include <string.h>
#include <wordexp.h>

enum { LINK_SECONDS = 120 };

static const struct compiler_family {
    const char *word;
    enum language language;
    const char *openmp_flag; /* NULL for the usual one. */
} families[] = {
    { "nvc++", LANGUAGE_CXX, "-mp" },
    { "nvfortran", LANGUAGE_FORTRAN, "-mp" },
    { "nvc", LANGUAGE_C, "-mp" },
    { "icpx", LANGUAGE_CXX, "-qopenmp" },
    { "icpc", LANGUAGE_CXX, "-qopenmp" },
    { "ifx", LANGUAGE_FORTRAN, "-qopenmp" },
    { "ifort", LANGUAGE_FORTRAN, "-qopenmp" },
    { "icx", LANGUAGE_C, "-qopenmp" },
    { "xlc++_r", LANGUAGE_CXX, "-qsmp=omp" },
    { "xlc++", LANGUAGE_CXX, "-qsmp=omp" },
    { "xlC_r", LANGUAGE_CXX, "-qsmp=omp" },
    { "xlC", LANGUAGE_CXX, "-qsmp=omp" },
    { "xlf90_r", LANGUAGE_FORTRAN, "-qsmp=omp" },
    { "xlf_r", LANGUAGE_FORTRAN, "-qsmp=omp" },
    { "xlf", LANGUAGE_FORTRAN, "-qsmp=omp" },
    { "xlc_r", LANGUAGE_C, "-qsmp=omp" },
    { "xlc", LANGUAGE_C, "-qsmp=omp" },
    { "nagfor", LANGUAGE_FORTRAN, "-openmp" },
    { "frt", LANGUAGE_FORTRAN, "-Kopenmp" },
    { "c++", LANGUAGE_CXX, NULL },
    { "g++", LANGUAGE_CXX, NULL },
    { "cxx", LANGUAGE_CXX, NULL },
    { "CC", LANGUAGE_CXX, NULL },
    { "fortran", LANGUAGE_FORTRAN, NULL },
    { "flang", LANGUAGE_FORTRAN, NULL },
    { "flang-new", LANGUAGE_FORTRAN, NULL },
    { "fort", LANGUAGE_FORTRAN, NULL },
    { "ftn", LANGUAGE_FORTRAN, NULL },
    { "f90", LANGUAGE_FORTRAN, NULL },
    { "f95", LANGUAGE_FORTRAN, NULL },
    { "cc", LANGUAGE_C, NULL },
    { "clang", LANGUAGE_C, NULL },
};

static const char *const openmp_flags[] = { "-[fq]openmp", "-[fq]openmp=*", "-fiopenmp",
                                            "-mp",         "-mp=*",         "-qsmp*",
                                            "-homp",       "-Kopenmp",      "-openmp" };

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

bool compiler_flag_is_openmp(const char *flag)
{
    for (size_t i = 0; i < COUNT_OF(openmp_flags); i++)
        if (fnmatch(openmp_flags[i], flag, 0) == 0)
            return true;
    return false;
}

/* Links a program that calls the runtime, and has the linker say where it found the routine. */
static bool trace_link(const struct compiler *compiler, const char *scratch, struct text *output)
{
    const enum language language = compiler->language;
    const char *code = language == LANGUAGE_FORTRAN
                           ? "interface\n"
                             "integer function f() bind(c, name='omp_get_max_threads')\n"
                             "end function\nend interface\nprint *, f()\nend\n"
                           : "#ifdef __cplusplus\nextern \"C\"\n#endif\n"
                             "int omp_get_max_threads(void);\n"
                             "int main(void) { return omp_get_max_threads(); }\n";
    AUTO_FREE char *source = format_string("%s/main%s", scratch, language_ending(language));
    AUTO_STRINGS struct strings command = strings_copy(&compiler->words);
    char *error = NULL;

    strings_add(&command, source);
    strings_add(&command, "-Wl,--trace-symbol=omp_get_max_threads");
    strings_add(&command, "-o");
    strings_printf(&command, "%s/main", scratch);

    if (!file_replace(source, code, strlen(code), &error))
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

/* As a shell would, but it runs nothing. The path of a program needs no quotes. */
static bool split_command(const char *command, struct strings *words, char **error)
{
    AUTO_FREE char *whole = path_of_program(command);
    wordexp_t found;

    if (whole != NULL) {
        strings_add(words, command);
        return true;
    }
    if (wordexp(command, &found, WRDE_NOCMD) != 0) {
        refuse(error, "cannot read '%s' as a command and its flags; check its quotes", command);
        return false;
    }
    for (size_t i = 0; i < found.we_wordc; i++)
        strings_add(words, found.we_wordv[i]);
    wordfree(&found);

    AUTO_FREE char *program = words->count > 0 ? path_of_program(words->items[0]) : NULL;
    if (program == NULL)
        refuse(error, "cannot find the compiler '%s'",
               words->count > 0 ? words->items[0] : command);
    return program != NULL;
}

/* A launcher such as ccache may come before the compiler's own name. */
static void identify(struct compiler *compiler)
{
    const struct compiler_family *family = NULL;
    struct strings *words = &compiler->words;
    size_t named = 0;

    while (named < words->count && words->items[named][0] != '-' &&
           (family = family_of(words->items[named])) == NULL)
        named++;
    compiler->name = xstrdup(basename(words->items[family ? named : 0]));
    compiler->language = family ? family->language : LANGUAGE_C;

    for (size_t i = 1; i < words->count; i++)
        if (compiler_flag_is_openmp(words->items[i]))
            return;
    strings_add(words, family && family->openmp_flag ? family->openmp_flag : "-fopenmp");
}

static bool find_runtime(struct compiler *compiler, const char *command, bool added_flag,
                         char **error)
{
    AUTO_FREE char *scratch = path_make_scratch();
    AUTO_TEXT struct text output = { 0 };

    text_add(&output, "");
    bool linked = trace_link(compiler, scratch, &output);
    /* The user may have given a flag for OpenMP that is not known here. */
    if (!linked && added_flag && compiler->words.count > 2) {
        char **last = &compiler->words.items[--compiler->words.count];

        free(*last);
        *last = NULL;
        linked = trace_link(compiler, scratch, &output);
    }
    if (!linked)
        refuse(error, "%s cannot link an OpenMP program; is its runtime installed?\n%.1000s",
               command, output.bytes);
    else if ((compiler->runtime = defining_file(output.bytes)) == NULL)
        refuse(error, "cannot tell which runtime %s links; give the library's path", command);
    path_remove_tree(scratch);
    return compiler->runtime != NULL;
}

bool compiler_find(const char *command, struct compiler *compiler, char **error)
{
    *compiler = (struct compiler){ 0 };
    if (split_command(command, &compiler->words, error)) {
        const size_t given = compiler->words.count;

        identify(compiler);
        if (find_runtime(compiler, command, compiler->words.count > given, error))
            return true;
    }
    compiler_free(compiler);
    return false;
}

void compiler_free(struct compiler *compiler)
{
    strings_free(&compiler->words);
    free(compiler->name);
    free(compiler->runtime);
}

char *compiler_runtime(const char *name, char **error)
{
    struct compiler compiler;
    if (!compiler_find(name, &compiler, error))
        return NULL;

    char *runtime = xstrdup(compiler.runtime);
    compiler_free(&compiler);
    return runtime;
}
