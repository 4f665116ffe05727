/*
 * many COUNT [ROUNDS]: obtains that many blocks and frees them, so many times. Prints its peak in
 * KiB, the ledger's count at the height and at the end, and nanoseconds of CPU time per call.
 */
#include <ompact/ledger.h>

#include <sys/resource.h>
#include <time.h>

static void **obtain(size_t count)
{
    void **latest = NULL;

    for (size_t i = 0; i < count; i++) {
        void **block = ompact_malloc(sizeof(*block));

        if (block == NULL)
            exit(EXIT_FAILURE);
        *block = latest;
        latest = block;
    }
    return latest;
}

static void release(void **latest)
{
    while (latest != NULL) {
        void **earlier = *latest;

        ompact_free(latest);
        latest = earlier;
    }
}

int main(int argc, char **argv)
{
    const size_t count = argc > 1 ? strtoul(argv[1], NULL, 10) : 1;
    const size_t rounds = argc > 2 ? strtoul(argv[2], NULL, 10) : 1;
    clock_t spent = -clock();
    size_t listed = 0;
    struct rusage usage;

    for (size_t round = 0; round < rounds; round++) {
        void **blocks = obtain(count);

        if (round == 0) {
            spent += clock();
            listed = ompact_ledger_report(NULL);
            spent -= clock();
        }
        release(blocks);
    }
    spent += clock();
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld %zu %zu %.1f\n", usage.ru_maxrss, listed, ompact_ledger_report(NULL),
           (double)spent / CLOCKS_PER_SEC * 1e9 / (double)(2 * count * rounds));
    return 0;
}
