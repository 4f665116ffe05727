// A program that replaces two operators expects all the other forms to lead to them.
#include "check.h"

static int calls;

void *operator new(size_t size)
{
    calls++;
    return static_cast<char *>(malloc(size + 16)) + 16;
}

void operator delete(void *block) noexcept
{
    calls++;
    free(static_cast<char *>(block) - 16);
}

int main()
{
    ompact_region_start("own");
    delete new int;
    delete[] new int[3];
    ompact_region_stop();
    CHECK(calls == 4 && balanced("own", "total", 2, 48));
}
