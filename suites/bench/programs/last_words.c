/*
 * last_words FILE FITTING_MIB MORE_MIB UNTOUCHED_MIB: writes page by page, and then only computes.
 * The file gets the microseconds since its first page past FITTING_MIB, for as long as it lives.
 */
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { PATIENCE_MICROSECONDS = 5000000 };

static int64_t microseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return EXIT_FAILURE;

    const int file = open(argv[1], O_RDWR | O_CREAT, 0600);
    if (file < 0 || ftruncate(file, sizeof(int64_t)) != 0)
        return EXIT_FAILURE;

    volatile int64_t *lived = mmap(NULL, sizeof(*lived), PROT_WRITE, MAP_SHARED, file, 0);
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t fitting = strtoul(argv[2], NULL, 10) << 20;
    const size_t size = fitting + (strtoul(argv[3], NULL, 10) << 20);
    volatile char *block =
        mmap(NULL, size + (strtoul(argv[4], NULL, 10) << 20), PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    for (size_t i = 0; i < fitting; i += page)
        block[i] = 1;

    const int64_t full = microseconds();
    for (size_t i = fitting; *lived < PATIENCE_MICROSECONDS; i += page) {
        if (i < size)
            block[i] = 1;
        *lived = microseconds() - full;
    }
    return EXIT_SUCCESS;
}
