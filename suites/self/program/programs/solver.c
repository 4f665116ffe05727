/*
 * A program that knows nothing of HBW, for numactl to place. It writes to 16 MiB as its first
 * argument says. With a second one it then computes for that many seconds, and calls no allocator.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIZE = 16 << 20, ROUNDS = 8 };

static char zeros[SIZE];

static void *fill(void *block, size_t size)
{
    void *(*volatile set)(void *, int, size_t) = memset;

    return set(block, 1, size);
}

static void *use_heap(void *unused)
{
    (void)unused;
    return fill(malloc(SIZE), SIZE); /* one block */
}

static void use_small_blocks(void)
{
    for (size_t i = 0; i < SIZE / 64; i++)
        fill(malloc(64), 64); /* small blocks */
}

static void use_stack(void)
{
    char frame[SIZE / 4];

    fill(frame, sizeof(frame));
}

static void use_and_free(void)
{
    for (size_t i = 0; i < ROUNDS; i++)
        free(fill(malloc(SIZE / 4), SIZE / 4));
}

/* The one that is allocated first is written last. */
static void use_out_of_order(void)
{
    char *field = malloc(SIZE / 2); /* the field */
    char *flux = malloc(SIZE / 2);

    fill(flux, SIZE / 2);
    usleep(200000);
    fill(field, SIZE / 2);
}

static void use_shared(void)
{
    char *shared = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    const pid_t child = fork();

    fill(shared, SIZE);
    if (child == 0)
        exit(0);
    waitpid(child, NULL, 0);
}

static void use_heap_beside_mapping(size_t gibibytes, int protection)
{
    (void)mmap(NULL, gibibytes << 30, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
               0);
    use_heap(NULL);
}

static void use_middle_of_mapping(void)
{
    const size_t size = (size_t)4 << 30;
    char *sparse = mmap(NULL, size, PROT_READ | PROT_WRITE, /* sparse */
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    usleep(200000);
    for (size_t i = 0; i < ROUNDS; i++)
        fill(sparse + size / 2 + i * SIZE, SIZE / ROUNDS);
}

static void use_thread(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, use_heap, NULL);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    const char *how = argc > 1 ? argv[1] : "heap";

    if (strcmp(how, "heap") == 0)
        use_heap(NULL);
    else if (strcmp(how, "small") == 0)
        use_small_blocks();
    else if (strcmp(how, "static") == 0)
        fill(zeros, SIZE);
    else if (strcmp(how, "stack") == 0)
        use_stack();
    else if (strcmp(how, "freed") == 0)
        use_and_free();
    else if (strcmp(how, "late") == 0)
        use_out_of_order();
    else if (strcmp(how, "shared") == 0)
        use_shared();
    else if (strcmp(how, "reserve") == 0)
        use_heap_beside_mapping(200, PROT_NONE);
    else if (strcmp(how, "huge") == 0)
        use_heap_beside_mapping(200, PROT_READ | PROT_WRITE);
    else if (strcmp(how, "sparse") == 0)
        use_middle_of_mapping();
    else
        use_thread();
    if (argc > 2) {
        sleep((unsigned)strtoul(argv[2], NULL, 10)); /* computing */
        puts("finished");
    }
    return 0;
}
