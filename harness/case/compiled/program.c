#include "harness/case/compiled/program.h"

#include "harness/base/child.h"
#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/subject/compiler.h"
#include "harness/subject/library_file.h"

#include <stdlib.h>
#include <string.h>

#define SOURCE_SIZE_MAX MIB

enum { COMPILE_SECONDS = 300 };

/* Arguments end with NULL. Returns NULL, or the compiler's first complaint. */
static char *run_compiler(const char *compiler, const char *const *arguments)
{
    AUTO_STRINGS struct strings command = { 0 };
    AUTO_TEXT struct text output = { 0 };
    char *complaint = NULL;

    strings_add(&command, compiler);
    for (; *arguments != NULL; arguments++)
        strings_add(&command, *arguments);

    if (child_capture(command.items, COMPILE_SECONDS, &output) != 0) {
        const char *error = strcasestr(text_string(&output), "error: ");

        if (error == NULL)
            error = strstr(text_string(&output), "sorry, ");
        complaint = error ? xstrndup(error, strcspn(error, "\n")) : xstrdup("it gave no reason");
    }
    return complaint;
}

static char *compile(const struct compiled_program *program, const char *code, const char *object)
{
    AUTO_FREE char *source =
        format_string("%s%s", program->stem, language_ending(compiler_language(program->compiler)));
    char *error = NULL;

    if (!file_replace(source, code, strlen(code), &error))
        give_up(EXIT_HARNESS_BROKE, "%s", error);

    char *complaint =
        run_compiler(program->compiler,
                     (const char *[]){ "-fopenmp", "-fPIC", "-c", source, "-o", object, NULL });
    /* Older releases of clang know 5.1, but have to be asked. */
    if (complaint != NULL && program->rule->since > SPEC_5_0) {
        AUTO_FREE char *second = run_compiler(
            program->compiler, (const char *[]){ "-fopenmp", "-fopenmp-version=51", "-fPIC", "-c",
                                                 source, "-o", object, NULL });
        if (second == NULL) {
            free(complaint);
            complaint = NULL;
        }
    }
    return complaint;
}

/* A compiler passes over a directive that it does not know, and then accepts any nonsense in it. */
static bool ignores_directive(const struct compiled_program *program, const char *object)
{
    static const char directive[] = "omp allocate(";
    const char *at = strstr(program->code, directive);
    if (at == NULL)
        return false;

    const int kept = (int)(at - program->code) + (int)strlen(directive);
    AUTO_FREE char *spoilt = format_string("%.*s(%s", kept, program->code, program->code + kept);
    AUTO_FREE char *complaint = compile(program, spoilt, object);

    return complaint == NULL;
}

static char *link_library(struct compiled_program *program, const char *object)
{
    char *library = format_string("%s.so", program->stem);
    char *complaint =
        run_compiler(program->compiler, (const char *[]){ "-shared", object, "-o", library, NULL });
    struct library_file file;

    if (complaint != NULL || !library_file_read(library, "what it built", &file, &complaint)) {
        free(library);
        return complaint;
    }
    program->library = library;
    program->imports = file.imports;
    file.imports = (struct strings){ 0 };
    library_file_free(&file);
    return NULL;
}

static struct text read_source(const char *path)
{
    struct text content;
    char *error = NULL;

    if (!file_read_text(path, SOURCE_SIZE_MAX, &content, &error))
        give_up(EXIT_HARNESS_BROKE, "%s", error);
    return content;
}

/* Puts the shared files in place of the lines that include them, so that it stands alone. */
static char *read_whole_program(const char *path)
{
    const int folder_length = (int)(strrchr(path, '/') - path);
    AUTO_TEXT struct text source = read_source(path);
    struct text whole = { 0 };

    for (char *rest = source.bytes, *line;
         (line = strsep(&rest, "\n")) != NULL && (rest || *line);) {
        const char *name = strstr(line, "include") ? strstr(line, "../") : NULL;
        if (name == NULL) {
            text_printf(&whole, "%s\n", line);
            continue;
        }

        AUTO_FREE char *shared_path =
            format_string("%.*s/%.*s", folder_length, path, (int)strcspn(name, "\"'"), name);
        AUTO_TEXT struct text shared = read_source(shared_path);
        text_add(&whole, shared.bytes);
    }
    return text_take(&whole);
}

void program_build(struct compiled_program *program)
{
    if (program->library != NULL || program->obstacle != NULL)
        return;
    if (program->compiler == NULL) {
        program->obstacle = xstrdup("needs a compiler: give one with --cc");
        return;
    }

    program->code = read_whole_program(program->source);

    AUTO_FREE char *complaint = NULL;
    AUTO_FREE char *object = format_string("%s.o", program->stem);
    if (ignores_directive(program, object))
        program->obstacle = format_string("%s ignores the allocate directive", program->compiler);
    else if ((complaint = compile(program, program->code, object)) != NULL)
        program->obstacle = format_string("%s lacks the syntax (%s)", program->compiler, complaint);
    else if ((complaint = link_library(program, object)) != NULL)
        program->obstacle = format_string("%s cannot link it (%s)", program->compiler, complaint);
}

void program_free(struct compiled_program *program)
{
    free(program->source);
    free(program->runtime);
    free(program->stem);
    free(program->code);
    free(program->library);
    free(program->obstacle);
    strings_free(&program->imports);
}
