#include "harness/report/export.h"

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/output/delivery.h"
#include "harness/output/string_set.h"
#include "harness/report/cause.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

enum { NAME_LENGTH_MAX = 100 };

#define DEJAGNU_RUN "{ dg-do run { target *-*-linux-gnu* } }"
#define DEJAGNU_LINES \
    "/* " DEJAGNU_RUN " */\n/* { dg-additional-options \"-w -ldl -pthread\" } */\n"
#define LIT_SYSTEMS "// UNSUPPORTED: windows, darwin, freebsd, netbsd, aix\n"

/* A program of --cc is in the language of its source. Every other one is in C, which is last. */
static const struct language {
    const char *extension;
    const char *directives;
} languages[] = {
    { ".cpp", "// RUN: %libomp-cxx-compile-and-run\n" LIT_SYSTEMS DEJAGNU_LINES },
    { ".f90", "! " DEJAGNU_RUN "\n" },
    { ".F90", "! " DEJAGNU_RUN "\n" },
    { ".c", "// RUN: %libomp-compile -ldl -pthread && %libomp-run\n" LIT_SYSTEMS DEJAGNU_LINES },
};

struct exporter {
    const struct export_options *options;
    struct names paths;
    bool failed;
};

static const struct language *language_of(const struct result *result)
{
    const struct language *language = languages;

    while (language < &languages[COUNT_OF(languages) - 1] &&
           !(result->where != NULL && ends_with(result->where, language->extension)))
        language++;
    return language;
}

/* Stored results may hold any name, and none may lead out of the folder. */
static void add_file_name(struct text *path, const char *name, size_t length)
{
    for (size_t i = 0; i < length && i < NAME_LENGTH_MAX; i++)
        text_printf(path, "%c", isalnum((unsigned char)name[i]) ? name[i] : '_');
}

/* "pool_limit" for the case pool/limit/omp_alloc@hbw, with a number if that is taken. */
static char *path_for(struct exporter *exporter, const char *folder, const struct result *result,
                      const char *test)
{
    const char *name = result->case_name;
    const char *routine = strstr(name, "/omp_");
    AUTO_TEXT struct text stem = { 0 };

    text_printf(&stem, "%s/", folder);
    add_file_name(&stem, name, routine ? (size_t)(routine - name) : strcspn(name, "@"));
    for (unsigned number = 1;; number++) {
        const char *extension = language_of(result)->extension;
        char *path = number == 1 ? format_string("%s%s", stem.bytes, extension)
                                 : format_string("%s_%u%s", stem.bytes, number, extension);

        if (names_add_new(&exporter->paths, path) && !file_holds_other_than(path, test))
            return path;
        free(path);
    }
}

/* False if no failure of the cause has a program. */
static bool export_cause(struct exporter *exporter, const char *folder, const struct cause *cause)
{
    for (size_t i = 0; i < cause->failure_count; i++) {
        const struct result *result = cause->failures[i];
        AUTO_FREE char *program = exporter->options->program_of(result);
        if (program == NULL)
            continue;

        AUTO_FREE char *test = format_string("%s\n%s", language_of(result)->directives, program);
        AUTO_FREE char *path = path_for(exporter, folder, result, test);
        mkdir(folder, ACCESSPERMS); /* If that fails, so does the write, which says why. */
        exporter->failed |= !output_save(path, test);
        return true;
    }
    return false;
}

static void export_subject(struct exporter *exporter, const char *folder,
                           const struct subject_results *subject)
{
    struct causes causes = causes_of(subject);
    AUTO_FREE char *name = printable_name(subject->name);
    size_t written = 0;

    for (size_t i = 0; i < causes.count; i++) {
        AUTO_FREE char *example = printable_name(causes.items[i].failures[0]->case_name);

        if (export_cause(exporter, folder, &causes.items[i]))
            written++;
        else
            complain("cause %zu of %s has no test: only ompact can show what %s found", i + 1, name,
                     example);
    }
    if (written > 0 && !exporter->failed)
        complain("%zu test%s for %s in %s", written, plural(written), name, folder);
    causes_free(&causes);
}

bool export_tests(const struct export_options *options, const struct results *results)
{
    struct exporter exporter = { .options = options };

    for (size_t s = 0; options->folder != NULL && s < results->subject_count; s++) {
        const char *name = strrchr(results->subjects[s].name, '/');
        AUTO_TEXT struct text folder = { 0 };

        name = name ? name + 1 : results->subjects[s].name;
        text_add(&folder, options->folder);
        if (results->subject_count > 1) {
            text_printf(&folder, "/%zu-", s + 1);
            add_file_name(&folder, name, strcspn(name, "."));
        }
        export_subject(&exporter, folder.bytes, &results->subjects[s]);
    }
    names_free(&exporter.paths);
    return !exporter.failed;
}
