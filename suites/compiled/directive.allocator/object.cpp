/* Needs: directive */
#include "../common.h"

static int alive;

struct object {
    const object *self;
    char bytes[VARIABLE];

    object() : self(this)
    {
        alive++;
    }
    ~object()
    {
        alive -= self == this;
    }
};

int main()
{
    const omp_allocator_handle_t handle = make_allocator(4096, POOL);

    {
        object variable;
#pragma omp allocate(variable) allocator(handle)

        expect(!fits(VARIABLE, handle) && is_aligned(&variable, 4096),
               "an object comes from the allocator", "it comes from elsewhere");
        expect(alive == 1 && variable.self == &variable, "it is constructed once, in its place",
               "it was not");
    }
    expect(alive == 0, "it is destroyed once, in its place", "it was not");
    return 0;
}
