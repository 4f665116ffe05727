#include "harness/subject/sanitizer.h"

#include "harness/base/child.h"
#include "harness/base/environment.h"
#include "harness/base/file.h"
#include "harness/base/memory.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/utsname.h>

enum { ASKING_SECONDS = 30 };

/* The first path in the output of the command whose file name the glob matches, or NULL. */
static char *path_printed_by(char *const command[], const char *glob)
{
    AUTO_TEXT struct text output = { 0 };

    text_add(&output, "");
    child_capture(command, ASKING_SECONDS, &output);

    struct lines lines = { .rest = output.bytes };
    for (char *line; (line = lines_next(&lines)) != NULL;) {
        char *path = strchr(line, '/');
        char *address = strstr(line, " (0x");

        if (address != NULL)
            *address = '\0';
        if (path != NULL && fnmatch(glob, basename(path), 0) == 0)
            return xstrdup(path);
    }
    return NULL;
}

static char *ask_compiler(const char *compiler, const char *file, const char *glob)
{
    AUTO_STRINGS struct strings command = { 0 };

    strings_add(&command, compiler);
    strings_printf(&command, "-print-file-name=%s", file);
    return path_printed_by(command.items, glob);
}

/* Its libraries have the processor in their names, or in that of their folder. */
static char *ask_clang(const char *clang, const char *sanitizer, const char *glob)
{
    const char *ending = strcmp(sanitizer, "ubsan") == 0 ? "_standalone" : "";
    struct utsname system = { 0 };

    uname(&system);

    AUTO_FREE char *plain = format_string("libclang_rt.%s%s.so", sanitizer, ending);
    AUTO_FREE char *named =
        format_string("libclang_rt.%s%s-%s.so", sanitizer, ending, system.machine);
    char *path = ask_compiler(clang, named, glob);
    return path ? path : ask_compiler(clang, plain, glob);
}

/* Many builds leave it to the program to link the sanitizer's library. */
char *sanitizer_find_library(const struct subject *subject)
{
    const char *name = subject->file.sanitizer;
    AUTO_FREE char *glob = format_string("lib*%s*.so*", name);
    AUTO_FREE char *clang = format_string("clang-%u", subject->file.clang_release);
    AUTO_FREE char *of_gcc = format_string("lib%s.so", name);
    char *path = path_printed_by((char *[]){ (char[]){ "ldd" }, subject->path, NULL }, glob);

    if (path == NULL && subject->file.clang_release != 0)
        path = ask_clang(clang, name, glob);
    if (path == NULL && subject->file.clang_release != 0)
        path = ask_clang("clang", name, glob);
    return path ? path : ask_compiler("gcc", of_gcc, glob);
}

void sanitizer_add_to_environment(struct strings *environment, const struct subject *subject)
{
    /* Crashes and leaks stay ompact's to judge, and the shim has to be first in line. */
    static const char shared[] =
        "halt_on_error=1:abort_on_error=1:allocator_may_return_null=1:detect_leaks=0:"
        "handle_segv=0:handle_sigbus=0:handle_sigfpe=0:use_sigaltstack=0:color=never";
    /* TSan holds locks while it aborts, which tracing the stack would wait for. */
    static const char *const options[][2] = {
        { "ASAN_OPTIONS", "verify_asan_link_order=0:quarantine_size_mb=16:print_legend=0" },
        { "TSAN_OPTIONS", "report_signal_unsafe=0:report_thread_leaks=0:die_after_fork=0:"
                          "abort_on_error=0:atexit_sleep_ms=0:detect_deadlocks=0:ignore_"
                          "noninstrumented_modules=1" },
        { "UBSAN_OPTIONS", "print_stacktrace=1" },
    };

    if (subject->file.sanitizer == NULL)
        return;
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        environment_prepend(environment, options[i][0], options[i][1]);
        environment_prepend(environment, options[i][0], shared);
    }
    /* The audit library that hides memkind makes the loader settle this size too early. */
    if (strcmp(subject->file.sanitizer, "tsan") == 0)
        environment_prepend(environment, "GLIBC_TUNABLES",
                            "glibc.rtld.optional_static_tls=1048576");
    if (subject->sanitizer_path != NULL && environment_get(environment, "LD_PRELOAD") == NULL)
        environment_prepend(environment, "LD_PRELOAD", subject->sanitizer_path);
}
