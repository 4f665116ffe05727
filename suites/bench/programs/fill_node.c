/*
 * fill_node NODE RANGES PAGES: binds that many ranges of so many pages to the node, and writes to
 * them. It prints the bytes that it wrote, and holds them until its standard input ends.
 */
#include <numaif.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc != 4)
        return EXIT_FAILURE;

    const unsigned long nodes = 1UL << strtoul(argv[1], NULL, 10);
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), ranges = strtoul(argv[2], NULL, 10);
    const size_t size = strtoul(argv[3], NULL, 10) * page;

    for (size_t i = 0; i < ranges; i++) {
        /* The page that is left over keeps the ranges apart. */
        volatile char *range =
            mmap(NULL, size + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

        if (range == MAP_FAILED || mbind((void *)range, size, MPOL_BIND, &nodes, 64, 0) != 0)
            return EXIT_FAILURE;
        for (size_t at = 0; at < size; at += page)
            range[at] = 1;
    }
    printf("%zu\n", ranges * size);
    fflush(stdout);
    return getchar() == EOF ? EXIT_SUCCESS : EXIT_FAILURE;
}
