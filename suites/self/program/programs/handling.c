/* Good and bad ways of meeting NULL. The argument chooses one; comments mark lines for tests. */
#include <err.h>
#include <memkind.h>
#include <omp.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SIZE = 64, ROWS = 5, MANY = 250000 };

static void *volatile kept;

static __attribute__((noinline)) void *get(void)
{
    kept = omp_alloc(SIZE, omp_default_mem_alloc); /* the helper */
    return kept;
}

static void put(void *block)
{
    omp_free(block, omp_default_mem_alloc);
}

static __attribute__((noinline)) void use(void *block)
{
    *(volatile char *)block = 1; /* the use */
    put(block);
}

static void use_if_any(void *block)
{
    if (block != NULL)
        use(block);
}

static void million(void)
{
    for (int i = 0; i < MANY; i++) {
        use_if_any(get());
        use_if_any(get());
        use(get()); /* the careless caller */
        use_if_any(get());
    }
}

static void third_call(void)
{
    for (volatile int i = 0; i < ROWS; i++)
        (i == 2 ? use : use_if_any)(get());
}

static void bad_fallback(void)
{
    void *block = memkind_malloc(MEMKIND_HBW, SIZE);

    if (block == NULL)
        block = memkind_malloc(MEMKIND_DEFAULT, SIZE); /* the fallback */
    *(volatile char *)block = 1;
    memkind_free(NULL, block);
}

static void double_free(void)
{
    void *first = memkind_malloc(MEMKIND_DEFAULT, SIZE); /* the twice freed */
    void *second = memkind_malloc(MEMKIND_DEFAULT, SIZE);

    if (second == NULL)
        memkind_free(MEMKIND_DEFAULT, first);
    memkind_free(MEMKIND_DEFAULT, second);
    memkind_free(MEMKIND_DEFAULT, first); /* the second free */
    kept = NULL;
}

static void malloc_leak(void)
{
    char *volatile name = malloc(SIZE); /* the name */
    void *block = get();

    if (block == NULL)
        return;
    *(volatile char *)name = 1;
    put(block);
    free(name);
}

static void hang(void)
{
    while (get() == NULL || (put(kept), 0))
        pause();
}

static void gives_up(void)
{
    void *volatile first = get();
    void *volatile second = get();

    if (first == NULL || second == NULL)
        exit(3);
    put(first);
    put(second);
}

static __attribute__((noinline)) bool fill_rows(void *rows[])
{
    for (int i = 0; i < ROWS; i++) {
        rows[i] = omp_alloc(SIZE, omp_default_mem_alloc); /* the rows */
        if (rows[i] == NULL)
            return false;
    }
    for (int i = 0; i < ROWS; i++)
        put(rows[i]);
    return true;
}

static __attribute__((noinline)) bool fill_own_rows(void)
{
    void *rows[ROWS];

    return fill_rows(rows);
}

static void loop_leak(void)
{
    fill_own_rows();
}

static void holds_and_gives_up(void)
{
    void *rows[ROWS];

    if (!fill_rows(rows))
        exit(3);
}

static void stops(void)
{
    void *rows[ROWS];

    if (!fill_rows(rows))
        exit(0);
}

static void leaks_before_usual_exit(void)
{
    malloc_leak();
    exit(0);
}

static void complains(void)
{
    void *rows[ROWS];

    if (!fill_rows(rows))
        errx(3, "no memory");
}

static void leaks_and_gives_up(void)
{
    if (!fill_own_rows())
        exit(3);
}

static void always_leaks(void)
{
    if (omp_alloc(SIZE, omp_high_bw_mem_alloc) == NULL)
        get();
    use_if_any(get());
}

/* None of these results can be NULL, so none needs a check. */
static void cannot_fail(void)
{
    omp_alloctrait_t trait = { omp_atk_fallback, omp_atv_abort_fb };
    omp_allocator_handle_t sure = omp_init_allocator(omp_default_mem_space, 1, &trait);
    char *volatile block = omp_alloc(SIZE, sure);
    volatile int own = 0;

    *block = 1;
    omp_free(block, sure);
#pragma omp parallel num_threads(2) firstprivate(own) allocate(own)
    own++;
    use_if_any(get());
}

static void threads(void)
{
#pragma omp parallel for num_threads(2) schedule(dynamic)
    for (int i = 0; i < ROWS; i++)
        use(omp_alloc(SIZE, omp_default_mem_alloc)); /* the threads' */
}

int main(int argc, char **argv)
{
#define WAY(name)   \
    {               \
#name, name \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } ways[] = { WAY(million),
                 WAY(loop_leak),
                 WAY(third_call),
                 WAY(bad_fallback),
                 WAY(malloc_leak),
                 WAY(hang),
                 WAY(gives_up),
                 WAY(leaks_and_gives_up),
                 WAY(holds_and_gives_up),
                 WAY(always_leaks),
                 WAY(cannot_fail),
                 WAY(threads),
                 WAY(double_free),
                 WAY(complains),
                 WAY(stops),
                 WAY(leaks_before_usual_exit) };

    for (size_t i = 0; argc > 1 && i < sizeof(ways) / sizeof(ways[0]); i++) {
        if (strcmp(argv[1], ways[i].name) == 0)
            ways[i].run();
    }
    kept = NULL;
    return 0;
}
