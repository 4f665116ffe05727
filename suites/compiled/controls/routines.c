/* The set-up of every program, with no directive. */
#include "../common.h"

int main(void)
{
    make_allocator(4096, POOL);
    return 0;
}
