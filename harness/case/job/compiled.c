/* Runs a program of suites/compiled on the subject. */
#include "harness/case/compiled_job.h"
#include "harness/job/job.h"
#include "harness/job/load.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Noreturn void end_program(int status)
{
    fflush(NULL);
    if (status == PROGRAM_HELD)
        job_finish();
    exit(status);
}

JOB_TASK(compiled)
{
    const char *path = job->area;

    dlopen(job->api->path, RTLD_NOW | RTLD_GLOBAL);
    for (const char *name = path + strlen(path) + 1; *name != '\0'; name += strlen(name) + 1) {
        const void *routine = dlsym(RTLD_DEFAULT, name);
        const bool allocates = strstr(name, "alloc") != NULL || strstr(name, "free") != NULL;

        if (routine == NULL || (allocates && !api_owns(job->api, routine))) {
            printf("skip: the compiler's code calls %s, which the subject does not serve\n", name);
            end_program(PROGRAM_CANNOT_TELL);
        }
    }

    void *library = dlopen(path, RTLD_NOW);
    void *address = library ? dlsym(library, "main") : NULL;
    if (address == NULL) {
        printf("skip: cannot load the program: %s\n", dlerror());
        end_program(PROGRAM_CANNOT_TELL);
    }

    int (*program_main)(int, char **) = NULL;
    memcpy(&program_main, &address, sizeof address);
    setvbuf(stdout, NULL, _IONBF, 0);
    end_program(program_main(1, (char *[]){ (char[]){ "program" }, NULL }));
}
