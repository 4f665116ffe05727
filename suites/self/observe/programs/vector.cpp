// C++ and the library: hooks at both levels, every form of new, and its failures.
#define OMPACT_LEDGER
#include <ompact/fault.h>
#include <ompact/hooks.h>
#include <ompact/ledger.h>

#include "check.h"

#include <dlfcn.h>
#include <new>
#include <vector>

namespace
{

struct Range {
    char *start;
    size_t length;
};

using Ranges = std::vector<Range>;

void note(void *address, size_t length, void *ranges)
{
    static_cast<Ranges *>(ranges)->push_back({ static_cast<char *>(address), length });
}

Range fill_and_delete()
{
    auto *vector = new std::vector<char>(40 << 20, 1);
    const Range range = { vector->data(), vector->size() };

    delete vector;
    return range;
}

bool covers(const Ranges &ranges, Range wanted)
{
    for (const Range &range : ranges)
        if (range.start <= wanted.start &&
            range.start + range.length >= wanted.start + wanted.length)
            return true;
    return false;
}

void check_hooks(ompact_hooks_level level, bool must_release)
{
    Ranges released;

    if ((ompact_hooks_support() & level) == 0)
        exit(SKIPPED);
    CHECK(ompact_hooks_register(level, nullptr, note, &released) == 0);
    const Range vector = fill_and_delete();
    CHECK(ompact_hooks_unregister(level, nullptr, note, &released) == 0);
    CHECK(covers(released, vector) || !must_release);

    released.clear();
    fill_and_delete();
    CHECK(released.empty());
}

struct alignas(4096) Wide {
    char bytes[4096];
};

void check_counts()
{
    ompact_region_start("forms");
    delete new int;
    delete[] new char[10];
    delete new (std::nothrow) int;
    Wide *wide = new Wide[2];
    const bool aligned = reinterpret_cast<uintptr_t>(wide) % alignof(Wide) == 0;
    delete[] wide;
    delete new (std::nothrow) Wide;
    ompact_region_stop();

    const size_t bytes = 2 * sizeof(int) + 10 + 3 * sizeof(Wide);
    CHECK(aligned);
    CHECK(balanced("forms", "new", 5, bytes) && balanced("forms", "total", 5, bytes));
    CHECK(balanced("forms", "malloc", 0, 0));
}

bool new_throws()
{
    try {
        delete new int;
    } catch (const std::bad_alloc &) {
        return true;
    }
    return false;
}

void check_failures()
{
    CHECK(ompact_fail("malloc:once") == 0 && new_throws() && !new_throws());
    CHECK(ompact_fail("malloc:once") == 0 && new (std::nothrow) int == nullptr);
    std::set_new_handler(ompact_heal);
    CHECK(ompact_fail("malloc") == 0 && !new_throws());
    CHECK(ompact_fail("malloc") == 0 && new (std::nothrow) int != nullptr);
}

} // namespace

int main()
{
    // The first calls of the wrappers must not use up the program's message.
    CHECK(dlopen("no such library", RTLD_NOW) == nullptr);
    delete new Wide;
    CHECK(dlerror() != nullptr);

    check_counts();
    check_failures();
    ompact_free(ompact_malloc(1));
    check_hooks(OMPACT_HOOKS_BLOCKS, true);
    check_hooks(OMPACT_HOOKS_SYSTEM, getenv("LD_PRELOAD") == nullptr); // Other heaps may keep it.
}
