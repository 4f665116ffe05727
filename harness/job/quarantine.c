#include "harness/job/quarantine.h"

#include "harness/job/backend.h"
#include "harness/job/growth.h"
#include "harness/omp/request.h"

enum { WATCHED = 16, FIRST_LOOK = 1024, FIRST_LOOK_AT_LARGE = 64, LARGE_CYCLES = 4200 };
#define LARGE (256 * KIB)

static uintptr_t obtain_and_free(const struct job_context *job, size_t size)
{
    const uintptr_t allocator = job->api->profile.value[ALLOCATOR_DEFAULT];

    job->shim->enter();
    const uintptr_t address = omp_request_try(job->api, alloc_request(size), allocator);
    job->shim->leave();
    return address;
}

static bool has_grown_by(const struct job_context *job, struct holdings start, size_t bytes)
{
    const struct holdings now = backend_holdings(job->shim);

    return now.blocks >= start.blocks + CACHE_IN_A_CASE.blocks / 2 ||
           now.bytes >= start.bytes + bytes;
}

/* A block that has leaked never comes back. */
static bool comes_back_late(const struct job_context *job, size_t size, size_t cycles)
{
    const struct holdings start = backend_holdings(job->shim);
    const size_t first_look = size < LARGE ? FIRST_LOOK : FIRST_LOOK_AT_LARGE;
    uintptr_t first[WATCHED];

    for (size_t cycle = 0; cycle < cycles; cycle++) {
        const uintptr_t address = obtain_and_free(job, size);

        if (!address || (cycle == first_look && !has_grown_by(job, start, cycle * size / 2)))
            return false;
        for (size_t i = 0; i < WATCHED && i < cycle; i++)
            if (address < first[i] + size && first[i] < address + size)
                return has_grown_by(job, start, CACHE_IN_A_CASE.bytes / 2);
        if (cycle < WATCHED)
            first[cycle] = address;
    }
    return false;
}

/* It may be bounded by its number of blocks, or by their bytes, or hold only mappings. */
bool quarantine_is_large(const struct job_context *job)
{
    return comes_back_late(job, 16 * KIB, CACHE_WITH_QUARANTINE.bytes / (16 * KIB)) ||
           comes_back_late(job, 64, CACHE_WITH_QUARANTINE.blocks) ||
           comes_back_late(job, LARGE, LARGE_CYCLES);
}
