/* Reaches one request by 256 call stacks of the same depth, three times over. Build with -O0. */
#include <memkind.h>

enum { DEPTH = 8, ROUNDS = 3 };

static void descend(int depth, unsigned path)
{
    if (depth == 0)
        memkind_free(MEMKIND_HBW, memkind_malloc(MEMKIND_HBW, 1));
    else if (path % 2 == 0) /* NOLINT(bugprone-branch-clone): each is another return address. */
        descend(depth - 1, path / 2);
    else
        descend(depth - 1, path / 2);
}

int main(void)
{
    for (unsigned path = 0; path < ROUNDS << DEPTH; path++)
        descend(DEPTH, path);
    return 0;
}
