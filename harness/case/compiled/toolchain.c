#include "harness/case/compiled/toolchain.h"

#include "harness/base/child.h"
#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/base/path.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define SOURCE_STEM "program"

enum { COMPILE_SECONDS = 300 };

static bool asks_for_device(const char *flag)
{
    static const char *const globs[] = { "-[fq]offload*", "--offload*",       "-[fq]openmp-target*",
                                         "-Xoffload*",    "-Xopenmp-target*", "-mp=*gpu*" };

    for (size_t i = 0; i < COUNT_OF(globs); i++)
        if (fnmatch(globs[i], flag, 0) == 0)
            return !ends_with(flag, "=disable");
    return false;
}

static struct strings command_for(const struct toolchain *toolchain, struct dialect dialect,
                                  bool links)
{
    const bool for_device = toolchain->offloads && dialect.has_target;
    const struct strings *words = &toolchain->compiler.words;
    struct strings command = { 0 };

    /* A compiler that crashes leaves files there. */
    strings_add(&command, "env");
    strings_printf(&command, "TMPDIR=%s", toolchain->scratch);
    for (size_t i = 0; i < words->count; i++) {
        const bool is_openmp = compiler_flag_is_openmp(words->items[i]);

        if (i == 0 || for_device || (is_openmp ? !links : !asks_for_device(words->items[i])))
            strings_add(&command, words->items[i]);
        else if (starts_with(words->items[i], "-X"))
            i++; /* Its argument goes with it. */
    }
    return command;
}

static char *line_with(const char *output, const char *const *marks)
{
    for (; *marks != NULL; marks++) {
        const char *at = strcasestr(output, *marks);

        if (at != NULL)
            return xstrndup(at, strcspn(at, "\n"));
    }
    return NULL;
}

/* A driver gives the same status for a crash of its compiler as for an error, but it says so. */
static struct compilation run(const struct strings *command)
{
    static const char *const crashes[] = { "internal compiler error",
                                           "command failed due to signal",
                                           "please submit a bug report", NULL };
    static const char *const stops[] = { "killed signal terminated",
                                         "terminated signal terminated",
                                         "out of memory",
                                         "memory exhausted",
                                         "no space left",
                                         ": killed",
                                         NULL };
    static const char *const errors[] = { "not yet implemented", "error: ", "sorry, ", NULL };
    struct text output = { 0 };
    const int status = child_capture(command->items, COMPILE_SECONDS, &output);
    struct compilation made = { .state = BUILD_DONE, .output = text_take(&output) };
    if (status == 0)
        return made;

    const struct child_ending ending = status < 0
                                           ? (struct child_ending){ .time_limit = COMPILE_SECONDS }
                                           : child_ending_of(status);
    const int signal = ending.signal;

    if ((made.complaint = line_with(made.output, stops)) != NULL)
        made.state = BUILD_STOPPED;
    else if ((made.complaint = line_with(made.output, crashes)) != NULL || signal == SIGSEGV ||
             signal == SIGABRT || signal == SIGILL || signal == SIGBUS || signal == SIGFPE)
        made.state = BUILD_CRASHED;
    else
        made.state = status < 0 || signal != 0 ? BUILD_STOPPED : BUILD_REJECTED;

    if (made.state == BUILD_REJECTED)
        made.complaint = line_with(made.output, errors);
    if (made.complaint == NULL) {
        AUTO_FREE char *how = child_ending_describe(ending);

        made.complaint = format_string("it %s", how);
    }
    return made;
}

/* Each level has files of its own, so that two can be built at once. */
static char *scratch_file(const struct toolchain *toolchain, size_t level, const char *ending)
{
    return format_string("%s/%zu-" SOURCE_STEM "%s", toolchain->scratch, level, ending);
}

static struct compilation compile(const struct toolchain *toolchain, const char *code,
                                  struct dialect dialect, size_t level)
{
    AUTO_STRINGS struct strings command = command_for(toolchain, dialect, false);
    AUTO_FREE char *source =
        scratch_file(toolchain, level, language_ending(toolchain->compiler.language));
    AUTO_FREE char *object = scratch_file(toolchain, level, ".o");
    char *error = NULL;

    if (!file_replace(source, code, strlen(code), &error))
        give_up(EXIT_HARNESS_BROKE, "%s", error);
    if (dialect.is_recent && toolchain->version_flag != NULL)
        strings_add(&command, toolchain->version_flag);
    if (toolchain->allocators_flag != NULL)
        strings_add(&command, toolchain->allocators_flag);
    strings_add(&command, toolchain->levels[level]);
    strings_add(&command, "-w"); /* The user's flags may make errors of warnings. */
    strings_add(&command, "-fPIC");
    strings_add(&command, "-c");
    strings_add(&command, source);
    strings_add(&command, "-o");
    strings_add(&command, object);

    struct compilation made = run(&command);
    /* The folder's name differs from run to run. */
    char *folder = made.complaint ? strstr(made.complaint, source) : NULL;
    if (folder != NULL) {
        const char *name = folder + (strstr(basename(source), SOURCE_STEM) - source);

        memmove(folder, name, strlen(name) + 1);
    }
    return made;
}

static struct compilation build(const struct toolchain *toolchain, const char *code,
                                struct dialect dialect, size_t level, const char *library)
{
    struct compilation made = compile(toolchain, code, dialect, level);
    if (made.state != BUILD_DONE)
        return made;

    AUTO_STRINGS struct strings command = command_for(toolchain, dialect, true);
    AUTO_FREE char *object = scratch_file(toolchain, level, ".o");
    const char *runtime = toolchain->compiler.runtime;

    strings_add(&command, "-shared");
    strings_add(&command, object);
    strings_printf(&command, "-Wl,-z,lazy,-rpath,%.*s", (int)(basename(runtime) - runtime),
                   runtime);
    strings_add(&command, "-o");
    strings_add(&command, library);
    compilation_free(&made);
    made = run(&command);
    if (made.state == BUILD_REJECTED) {
        AUTO_FREE char *complaint = made.complaint;

        made.state = BUILD_STOPPED;
        made.complaint = format_string("it cannot be linked as a library: %s", complaint);
    }
    return made;
}

/* Starts on the second level beside the first. If that goes wrong, it is built again in turn. */
static pid_t build_ahead(const struct toolchain *toolchain, const char *code,
                         struct dialect dialect, const char *library)
{
    const pid_t helper = toolchain->level_count > 1 && usable_processors(2) > 1 ? fork() : -1;

    if (helper == 0)
        _exit(build(toolchain, code, dialect, 1, library).state != BUILD_DONE);
    return helper;
}

struct compilation toolchain_build(struct toolchain *toolchain, const char *code,
                                   struct dialect dialect, size_t level, char **library)
{
    const size_t number = names_add(&toolchain->sources, code);
    AUTO_FREE char *second = format_string("%s/%zu-1.so", toolchain->scratch, number);

    *library = format_string("%s/%zu-%zu.so", toolchain->scratch, number, level);
    if (level == 1 && access(second, F_OK) == 0)
        return (struct compilation){ .state = BUILD_DONE };

    const pid_t helper = level == 0 ? build_ahead(toolchain, code, dialect, second) : -1;
    const struct compilation made = build(toolchain, code, dialect, level, *library);
    int status = 1;

    if (helper > 0)
        TEMP_FAILURE_RETRY(waitpid(helper, &status, 0));
    if (level == 0 && status != 0)
        unlink(second);
    return made;
}

/* A compiler passes over a directive that it does not know, and then accepts any nonsense in it. */
static bool ignores_directive(const struct toolchain *toolchain, const char *code,
                              struct dialect dialect)
{
    static const char directive[] = "omp allocate(";
    const char *at = strstr(code, directive);
    if (at == NULL)
        return false;

    const int kept = (int)(at - code) + (int)strlen(directive);
    AUTO_FREE char *spoilt = format_string("%.*s(%s", kept, code, code + kept);
    struct compilation made = compile(toolchain, spoilt, dialect, 0);

    compilation_free(&made);
    return made.state == BUILD_DONE;
}

const struct compilation *toolchain_probe(struct toolchain *toolchain, const char *code,
                                          struct dialect dialect)
{
    const size_t number = names_add(&toolchain->probes, code);
    if (number < toolchain->answer_count)
        return &toolchain->answers[number];

    struct compilation *answer = APPEND(toolchain->answers, toolchain->answer_count);
    *answer = compile(toolchain, code, dialect, 0);
    if (answer->state == BUILD_DONE && ignores_directive(toolchain, code, dialect))
        answer->state = BUILD_IGNORED;
    return answer;
}

bool toolchain_refused(const struct toolchain *toolchain, const char *code)
{
    size_t number = 0;

    return names_find(&toolchain->probes, code, &number) &&
           toolchain->answers[number].state != BUILD_DONE;
}

bool compilation_names_lines(const struct compilation *compilation, size_t first, size_t last)
{
    for (const char *at = compilation->output; (at = strstr(at, SOURCE_STEM ".")) != NULL; at++) {
        const char *colon = at + strcspn(at, ": \n");
        const size_t line = *colon == ':' ? strtoul(colon + 1, NULL, 10) : 0;

        if (line >= first && line <= last)
            return true;
    }
    return false;
}

void compilation_free(struct compilation *compilation)
{
    free(compilation->complaint);
    free(compilation->output);
}

/* Sets one of the toolchain's flags, if the compiler takes it. */
static void try_flag(struct toolchain *toolchain, const char **slot, const char *flag)
{
    const bool is_fortran = toolchain->compiler.language == LANGUAGE_FORTRAN;

    *slot = flag;
    struct compilation made = compile(toolchain, is_fortran ? "end\n" : "int number;\n",
                                      (struct dialect){ .is_recent = true }, 0);
    if (made.state != BUILD_DONE)
        *slot = NULL;
    compilation_free(&made);
}

void toolchain_open(struct toolchain *toolchain, const char *command)
{
    struct compiler *compiler = &toolchain->compiler;
    bool names_version = false;
    char *error = NULL;

    *toolchain =
        (struct toolchain){ .command = command, .levels = { "-O0", "-O2" }, .level_count = 2 };
    if (!compiler_find(command, compiler, &error))
        give_up(EXIT_BAD_INPUT, "--cc: %s", error);

    char *runtime = realpath(compiler->runtime, NULL);
    if (runtime != NULL) {
        free(compiler->runtime);
        compiler->runtime = runtime;
    }
    toolchain->scratch = path_make_scratch();
    for (size_t i = 1; i < compiler->words.count; i++) {
        const char *flag = compiler->words.items[i];

        toolchain->offloads |= asks_for_device(flag);
        names_version |= starts_with(flag, "-fopenmp-version");
        if (starts_with(flag, "-O")) {
            toolchain->levels[0] = flag;
            toolchain->level_count = 1;
        }
    }

    /* LLVM's compilers and gfortran know more than they take unasked. */
    if (!names_version)
        try_flag(toolchain, &toolchain->version_flag, "-fopenmp-version=52");
    if (compiler->language == LANGUAGE_FORTRAN)
        try_flag(toolchain, &toolchain->allocators_flag, "-fopenmp-allocators");
}

void toolchain_close(struct toolchain *toolchain)
{
    for (size_t i = 0; i < toolchain->answer_count; i++)
        compilation_free(&toolchain->answers[i]);
    free(toolchain->answers);
    names_free(&toolchain->probes);
    free(toolchain->device_test);
    names_free(&toolchain->sources);
    path_remove_tree(toolchain->scratch);
    free(toolchain->scratch);
    compiler_free(&toolchain->compiler);
}
