/* Which release a runtime is. libomp's own version line has been the same since 2014. */
#include "harness/base/child.h"
#include "harness/base/in_guest.h"
#include "harness/base/memory.h"
#include "harness/subject/subject.h"

#include <glob.h>
#include <regex.h>
#include <string.h>

enum { QUERY_SECONDS = 10 };

/* The first line that the command prints, if it succeeds; or NULL. */
static char *answer_of(const char *program, const char *option, const char *format,
                       const char *word)
{
    AUTO_STRINGS struct strings command = { 0 };
    AUTO_TEXT struct text output = { 0 };

    strings_add(&command, program);
    strings_add(&command, option);
    if (format != NULL)
        strings_add(&command, format);
    strings_add(&command, word);
    if (child_capture(command.items, QUERY_SECONDS, &output) != 0 || output.length == 0)
        return NULL;
    return xstrndup(output.bytes, strcspn(output.bytes, "\n"));
}

static char *from_system_package(const char *path)
{
    if (guest_is_inside() || !(starts_with(path, "/usr/") || starts_with(path, "/opt/")))
        return NULL;

    AUTO_FREE char *owner = answer_of("dpkg-query", "--search", NULL, path);
    char *end = owner ? strstr(owner, ": ") : NULL;
    if (end == NULL)
        return answer_of("rpm", "-qf",
                         "--queryformat=%{VERSION}-%{RELEASE}, from the package %{NAME}\n", path);
    *end = '\0';
    return answer_of("dpkg-query", "--show",
                     "--showformat=${Version}, from the package ${Package}\n", owner);
}

/* The expression's last group, of at most two, or NULL. */
static char *last_group_in(const char *string, const char *expression)
{
    regex_t compiled;
    regmatch_t groups[3];

    if (regcomp(&compiled, expression, REG_EXTENDED | REG_ICASE) != 0)
        return NULL;

    const bool found = regexec(&compiled, string, COUNT_OF(groups), groups, 0) == 0;
    const regmatch_t *last = &groups[compiled.re_nsub];

    regfree(&compiled);
    return found ? xstrndup(string + last->rm_so, (size_t)(last->rm_eo - last->rm_so)) : NULL;
}

/* PREFIX/lib/libomp.so has its record in PREFIX/conda-meta/llvm-openmp-VERSION-BUILD.json. */
static char *from_conda_package(const char *path)
{
    const char *file = basename(path);
    const char *package = starts_with(file, "libomp.so") ? "llvm-openmp" : "libgomp";
    AUTO_FREE char *pattern =
        format_string("%.*s../conda-meta/%s-[0-9]*.json", (int)(file - path), path, package);
    AUTO_FREE char *number = NULL;
    glob_t found;

    if (!starts_with(file, "libomp.so") && !starts_with(file, "libgomp.so"))
        return NULL;
    if (glob(pattern, 0, NULL, &found) == 0)
        number = last_group_in(basename(found.gl_pathv[0]), "-([0-9][^-]*)-");
    globfree(&found);
    return number ? format_string("%s, from the package %s", number, package) : NULL;
}

/* As in /opt/llvm-19/lib or /apps/gcc/13.2.0/lib64. Only the runtime's own makers count. */
static char *from_folder(const char *path)
{
    const char *file = basename(path);
    AUTO_FREE char *number = NULL;

    if (starts_with(file, "libomp"))
        number =
            last_group_in(path, ".*[-/](llvm|clang|libomp|llvm-openmp)[-_/]([0-9][0-9.]*)[-/]");
    else if (starts_with(file, "libgomp"))
        number = last_group_in(path, ".*[-/](gcc|libgomp)[-_/]([0-9][0-9.]*)[-/]");
    return number ? format_string("%s, from its folder's name", number) : NULL;
}

char *subject_release(const struct subject *subject)
{
    char *release = from_conda_package(subject->path);

    if (release == NULL)
        release = from_system_package(subject->path);
    if (release == NULL && subject->file.gcc_release != NULL)
        release =
            format_string("%s, from the version of GCC that built it", subject->file.gcc_release);
    return release ? release : from_folder(subject->path);
}
