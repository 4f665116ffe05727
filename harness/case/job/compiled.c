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

static _Noreturn void skip(const char *before, const char *name, const char *after)
{
    printf("skip: %s%s%s\n", before, name, after);
    end_program(PROGRAM_CANNOT_TELL);
}

/* The exceptions make a task, or note which blocks gfortran has from an allocator. */
static bool is_for_the_subject(const char *name)
{
    return (strstr(name, "alloc") != NULL || strstr(name, "free") != NULL) &&
           strstr(name, "task_alloc") == NULL && strcmp(name, "GOMP_add_alloc") != 0 &&
           strcmp(name, "GOMP_is_alloc") != 0;
}

static const char *next_string(const char *string)
{
    return string + strlen(string) + 1;
}

/* Into a pointer to a function. */
static void find(void *library, const char *name, void *function)
{
    void *address = library ? dlsym(library, name) : NULL;

    if (address == NULL)
        skip("cannot load the program: ", dlerror(), "");
    memcpy(function, &address, sizeof address);
}

JOB_TASK(compiled)
{
    const struct compiled_request *request = job->area;
    const char *path = (const char *)(request + 1);
    const char *function = next_string(path);

    dlopen(job->api->path, RTLD_NOW | RTLD_GLOBAL);
    for (const char *name = next_string(function); *name != '\0'; name = next_string(name)) {
        const void *routine = dlsym(RTLD_DEFAULT, name);

        /* A form may never call what another form needs, but code for a device would find it. */
        if (is_for_the_subject(name) ? routine == NULL || !api_owns(job->api, routine)
                                     : routine == NULL && request->needs_device)
            skip("the compiler's code calls ", name, ", which the subject does not serve");
    }

    void *library = dlopen(path, request->needs_device ? RTLD_LAZY | RTLD_GLOBAL : RTLD_LAZY);
    if (request->needs_device) {
        int (*reaches_a_device)(void) = NULL;

        find(library, "reaches_a_device", &reaches_a_device);
        if (!reaches_a_device())
            skip("the compiler's flags ask for a device, and the runtime finds none", "", "");
    }

    setvbuf(stdout, NULL, _IONBF, 0);
    if (*function == '\0') {
        int (*program_main)(int, char **) = NULL;

        find(library, "main", &program_main);
        end_program(program_main(1, (char *[]){ (char[]){ "program" }, NULL }));
    }

    void (*judge)(void (*)(void), int) = NULL;
    void (*form)(void) = NULL;

    find(library, "judge", &judge);
    find(library, function, &form);
    judge(form, (int)request->aspect);
    end_program(PROGRAM_HELD);
}
