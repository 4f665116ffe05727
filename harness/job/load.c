#include "harness/job/load.h"

#include <dlfcn.h>
#include <string.h>

#define AS_ROUTINE_OFFSET(ours, name, ...) offsetof(struct omp_api, name),
#define AS_SUPPORT_ENTRY(name, ...) { #name, offsetof(struct omp_api, name) },

static const size_t routine_offsets[] = { OMP_ROUTINES(AS_ROUTINE_OFFSET) };

static const struct {
    const char *name;
    size_t offset;
} support[] = { OMP_SUPPORT(AS_SUPPORT_ENTRY) };

static void bind_field(struct omp_api *api, size_t offset, void *address)
{
    memcpy((char *)api + offset, &address, sizeof address);
}

static const void *library_defining(const void *address)
{
    Dl_info info;
    void *library = NULL;

    return address && dladdr1(address, &info, &library, RTLD_DL_LINKMAP) ? library : NULL;
}

bool api_owns(const struct omp_api *api, const void *routine)
{
    const void *owner = library_defining(routine);
    void *self = NULL;

    dlinfo(api->library, RTLD_DI_LINKMAP, &self);
    return owner == self || (owner == library_defining(api_symbol(api, "omp_init_allocator")) &&
                             owner == library_defining(api_symbol(api, "omp_alloc")) &&
                             owner == library_defining(api_symbol(api, "omp_free")));
}

const char *api_load(struct omp_api *api, const char *path, const char *host_path)
{
    void *host = host_path ? dlopen(host_path, RTLD_NOW | RTLD_GLOBAL) : NULL;
    if (host_path != NULL && host == NULL)
        return dlerror();

    api->path = path;
    api->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (api->library == NULL)
        return dlerror();

    for (enum routine routine = 0; routine < ROUTINE_COUNT; routine++)
        bind_field(api, routine_offsets[routine],
                   api->has[routine] ? api_symbol(api, routine_name(routine)) : NULL);
    for (size_t i = 0; i < sizeof support / sizeof *support; i++)
        bind_field(api, support[i].offset, dlsym(host ? host : api->library, support[i].name));
    return NULL;
}

void *api_symbol(const struct omp_api *api, const char *name)
{
    return dlsym(api->library, name);
}
