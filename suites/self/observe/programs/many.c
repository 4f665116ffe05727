/* many COUNT: holds that many blocks, and prints its peak of resident KiB. */
#include <ompact/ledger.h>

#include <sys/resource.h>

int main(int argc, char **argv)
{
    const size_t count = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
    void **latest = NULL;
    struct rusage usage;

    for (size_t i = 0; i < count; i++) {
        void **block = ompact_malloc(sizeof(*block));

        if (block == NULL)
            return 1;
        *block = latest;
        latest = block;
    }

    const size_t listed = ompact_ledger_report(NULL);
    while (latest != NULL) {
        void **earlier = *latest;

        ompact_free(latest);
        latest = earlier;
    }
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld %zu %zu\n", usage.ru_maxrss, listed, ompact_ledger_report(NULL));
    return 0;
}
