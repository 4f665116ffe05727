#ifndef REQUEST
#define REQUEST(size, allocator) omp_alloc(size, allocator)
#endif

/* No released omp.h has partitioners yet, so they are declared here under names of our own. */
typedef struct {
    long double room[64];
} object;
typedef void computer(omp_memspace_handle_t, size_t, uintptr_t, object *);
void init_partitioner(object *, int, computer *,
                      void (*)(object *)) __asm__("omp_init_mempartitioner");
void destroy_partitioner(const object *) __asm__("omp_destroy_mempartitioner");
void init_partition(object *, size_t, const void *) __asm__("omp_init_mempartition");
void destroy_partition(const object *) __asm__("omp_destroy_mempartition");
int set_part(object *, size_t, int, size_t) __asm__("omp_mempartition_set_part");
void *get_user_data(const object *) __asm__("omp_mempartition_get_user_data");
enum { ATK_PARTITIONER = 15, ATK_PARTITIONER_ARG = 16, ATV_PARTITIONER = 23, DYNAMIC = 3 };

static omp_memspace_handle_t space;
static uintptr_t argument;
static size_t computed_size;
static int partitions, blocks;

static void compute(omp_memspace_handle_t given_space, size_t size, uintptr_t given,
                    object *partition)
{
    init_partition(partition, 1, &partitions);
    set_part(partition, 0, 0, size);
    check(given_space == space && given == argument, "the procedure got other arguments");
    check(get_user_data(partition) == &partitions, "the partition has other user data");
    computed_size = size;
    partitions++;
}

static void release(object *partition)
{
    check(--partitions >= 0, "more partitions were released than computed");
    check(get_user_data(partition) == &partitions, "the partition has other user data");
    destroy_partition(partition);
}

static void use_partitioner(int lifetime)
{
    static object partitioner;
    omp_alloctrait_t traits[] = { { omp_atk_partition, ATV_PARTITIONER },
                                  { (omp_alloctrait_key_t)ATK_PARTITIONER,
                                    (uintptr_t)&partitioner },
                                  { (omp_alloctrait_key_t)ATK_PARTITIONER_ARG, argument } };

    init_partitioner(&partitioner, lifetime, compute, release);
    omp_allocator_handle_t allocator = omp_init_allocator(space, argument ? 3 : 2, traits);

    for (int i = 0; i < 4 && allocator != omp_null_allocator; i++) {
        const size_t size = i < 2 ? 16384 : 9000;

        computed_size = 0;
        void *volatile block = REQUEST(size, allocator);

        if (!block)
            continue;
        if (i == 0 || lifetime == DYNAMIC)
            check(computed_size == size, "no partition was computed for the request's size");
        omp_free(block, allocator);
        blocks++;
    }
    omp_destroy_allocator(allocator);
    destroy_partitioner(&partitioner);
}

static void steps(void)
{
    for (int round = 0; round < 9; round++) {
        space = round < 6 ? omp_default_mem_space : omp_low_lat_mem_space;
        argument = round < 3 ? 0 : 0x5eed;
        use_partitioner(1 + round % 3);
    }
    assume(blocks > 0, "no allocator with a partitioner served a request");
}
