/* From what the user typed to a library's file. */
#include "harness/subject/subject.h"

#include "harness/base/memory.h"
#include "harness/base/path.h"
#include "harness/subject/compiler.h"
#include "harness/subject/sanitizer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *locate(const char *name, char **error)
{
    if (strcmp(name, "reference") == 0)
        return path_in_tree("lib/libompact-ref.so");
    if (compiler_recognised(name))
        return compiler_runtime(name, error);
    if (strpbrk(name, "/.") != NULL || access(name, F_OK) == 0)
        return xstrdup(name);
    refuse(error, "unknown subject '%s': give a library's path, a compiler or 'reference'", name);
    return NULL;
}

bool subject_find(const char *name, struct subject *subject, char **error)
{
    AUTO_FREE char *location = locate(name, error);

    *subject = (struct subject){ 0 };
    if (location == NULL || !library_file_read(location, location, &subject->file, error))
        return false;
    subject->name = xstrdup(name);
    subject->path = realpath(location, NULL);
    if (subject->path == NULL)
        give_up(EXIT_BAD_INPUT, "cannot resolve %s: %s", location, strerror(errno));
    if (subject->file.sanitizer != NULL)
        subject->sanitizer_path = sanitizer_find_library(subject);
    return true;
}

void subject_free(struct subject *subject)
{
    free(subject->name);
    free(subject->path);
    library_file_free(&subject->file);
    free(subject->host_path);
    free(subject->header);
    free(subject->sanitizer_path);
    *subject = (struct subject){ 0 };
}
