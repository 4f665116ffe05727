/* From what the user typed to a library's file. */
#include "harness/subject/subject.h"

#include "harness/base/memory.h"
#include "harness/base/path.h"
#include "harness/subject/compiler.h"
#include "harness/subject/library_file.h"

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
    struct library_file library;

    *subject = (struct subject){ 0 };
    if (location != NULL && library_file_read(location, location, &library, error)) {
        subject->path = realpath(location, NULL);
        if (subject->path == NULL)
            give_up(EXIT_BAD_INPUT, "cannot resolve %s: %s", location, strerror(errno));
        subject->name = xstrdup(name);
        subject->version = xstrdup(library.version);
        subject->build_id = xstrdup(library.build_id);
        subject->imports_openmp = library.imports.count > 0;
        subject->can_be_host = library.can_be_host;
        library_file_free(&library);
    }
    return subject->path != NULL;
}

void subject_free(struct subject *subject)
{
    free(subject->name);
    free(subject->path);
    free(subject->version);
    free(subject->build_id);
    free(subject->host_path);
    free(subject->header);
    *subject = (struct subject){ 0 };
}
