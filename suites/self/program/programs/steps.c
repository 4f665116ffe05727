/*
 * Uses memkind as its arguments say, one step after another. Sizes are in KiB.
 *
 *     kind NAME          later blocks come from MEMKIND_NAME
 *     take COUNT SIZE    allocates; stops at NULL
 *     fill COUNT SIZE    allocates, touching each block at once
 *     touch | peek       writes to, or reads, every block
 *     read               has the kernel write to every block
 *     grow SIZE          reallocates the last block, and touches it
 *     kindless           reallocates with neither a kind nor a block
 *     churn COUNT        allocates and frees ordinary memory
 *     free               frees every block
 *     where              prints the KiB on HBW's node and on others
 *     verify             prints what hbw_verify_memory_region says of the first and last block
 *     bind SIZE          prefers HBW for a mapping, touches it, and prints whether all got there
 *     fork | wait        the child does the steps up to `wait` and exits; the parent skips them
 *     stop               the child stays as it is, making no call, and the parent goes on
 *     slay               kills that child
 *     exec               the rest is done by a new image
 *     capacity           prints what memkind says of the kind
 *     say WORD | pause | abort | _Exit | quick_exit | die
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <hbwmalloc.h>
#include <memkind.h>
#include <numaif.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BLOCKS_MAX = 1 << 20, MASK_WORDS = 16, KIB = 1024 };

static struct block {
    char *start;
    size_t size;
} blocks[BLOCKS_MAX];
static size_t block_count;
static memkind_t kind;
static pid_t child;
static char **step;

static size_t next_number(void)
{
    return strtoul(*step++, NULL, 10);
}

static void choose_kind(void)
{
    char symbol[64];

    snprintf(symbol, sizeof(symbol), "MEMKIND_%s", *step++);
    kind = *(memkind_t *)dlsym(RTLD_DEFAULT, symbol);
}

static void allocate(bool touching)
{
    size_t count = next_number();
    size_t size = next_number() * KIB;

    for (size_t i = 0; i < count; i++) {
        char *start = memkind_malloc(kind, size); /* the request */

        if (start == NULL) {
            printf("NULL after %zu\n", i);
            return;
        }
        blocks[block_count++] = (struct block){ touching ? memset(start, 1, size) : start, size };
    }
}

static void use_blocks(const char *how)
{
    int zeros = open("/dev/zero", O_RDONLY | O_CLOEXEC);

    for (struct block *block = blocks; block < blocks + block_count; block++) {
        if (strcmp(how, "touch") == 0)
            memset(block->start, 2, block->size);
        for (size_t at = 0; strcmp(how, "peek") == 0 && at < block->size; at += KIB)
            (void)((volatile char *)block->start)[at];
        if (strcmp(how, "read") == 0 && read(zeros, block->start, block->size) != (long)block->size)
            puts("read failed");
    }
    close(zeros);
}

static void grow(void)
{
    struct block *last = &blocks[block_count - 1];
    size_t size = next_number() * KIB;
    char *start = memkind_realloc(kind, last->start, size);

    if (start != NULL)
        *last = (struct block){ memset(start, 3, size), size };
    else
        puts("not grown");
}

static unsigned long hbw_mask(void)
{
    unsigned long mask[MASK_WORDS] = { 0 };

    get_mempolicy(NULL, mask, sizeof(mask) * 8, blocks[0].start, MPOL_F_ADDR);
    return mask[0];
}

static void print_placement(void)
{
    size_t page_size = (size_t)getpagesize();
    size_t bytes[2] = { 0 };
    unsigned long mask = hbw_mask();

    for (struct block *block = blocks; block < blocks + block_count; block++) {
        for (size_t at = 0; at < block->size; at += page_size) {
            void *page = block->start + at;
            int node = -1;

            if (syscall(SYS_move_pages, 0, 1L, &page, NULL, &node, 0) == 0 && node >= 0)
                bytes[mask >> node & 1] += page_size;
        }
    }
    printf("hbw %zu other %zu\n", bytes[1] / KIB, bytes[0] / KIB);
}

static void bind_mapping(void)
{
    size_t size = next_number() * KIB;
    unsigned long mask = hbw_mask();
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    mbind(start, size, MPOL_PREFERRED, &mask, 64, 0);
    memset(start, 1, size);
    puts(mbind(start, size, MPOL_BIND, &mask, 64, MPOL_MF_STRICT) == 0 ? "bound" : "strayed");
    munmap(start, size);
}

static void split(void)
{
    int status = 0;

    child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        return;
    }
    while (strcmp(*step++, "wait") != 0)
        continue;
    waitpid(child, &status, WUNTRACED);
    if (WIFSIGNALED(status))
        printf("child got signal %d\n", WTERMSIG(status));
}

static void do_process_step(const char *name)
{
    if (strcmp(name, "fork") == 0) {
        split();
    } else if (strcmp(name, "wait") == 0) {
        _exit(0);
    } else if (strcmp(name, "stop") == 0) {
        raise(SIGSTOP);
    } else if (strcmp(name, "slay") == 0) {
        kill(child, SIGKILL);
        waitpid(child, NULL, 0);
    } else if (strcmp(name, "exec") == 0) {
        execv("/proc/self/exe", step - 1);
    } else if (strcmp(name, "pause") == 0) {
        pause();
    } else if (strcmp(name, "_Exit") == 0) {
        _Exit(0);
    } else if (strcmp(name, "quick_exit") == 0) {
        quick_exit(0);
    } else if (strcmp(name, "die") == 0) {
        raise(SIGKILL);
    } else {
        abort();
    }
}

static void do_step(const char *name)
{
    if (strcmp(name, "kind") == 0)
        choose_kind();
    else if (strcmp(name, "take") == 0 || strcmp(name, "fill") == 0)
        allocate(*name == 'f');
    else if (strcmp(name, "touch") == 0 || strcmp(name, "peek") == 0 || strcmp(name, "read") == 0)
        use_blocks(name);
    else if (strcmp(name, "grow") == 0)
        grow();
    else if (strcmp(name, "kindless") == 0)
        puts(memkind_realloc(NULL, NULL, KIB) == NULL ? "refused" : "served");
    else if (strcmp(name, "free") == 0)
        while (block_count > 0)
            memkind_free(NULL, blocks[--block_count].start);
    else if (strcmp(name, "churn") == 0)
        for (size_t count = next_number(); count > 0; count--)
            memkind_free(MEMKIND_DEFAULT, memkind_malloc(MEMKIND_DEFAULT, 1));
    else if (strcmp(name, "where") == 0)
        print_placement();
    else if (strcmp(name, "verify") == 0)
        printf("first %d last %d\n", hbw_verify_memory_region(blocks[0].start, blocks[0].size, 0),
               hbw_verify_memory_region(blocks[block_count - 1].start, blocks[0].size, 0));
    else if (strcmp(name, "bind") == 0)
        bind_mapping();
    else if (strcmp(name, "capacity") == 0)
        printf("%zd\n", memkind_get_capacity(kind));
    else if (strcmp(name, "say") == 0)
        puts(*step++);
    else
        do_process_step(name);
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    kind = MEMKIND_HBW;
    for (step = argv + 1; step < argv + argc;)
        do_step(*step++);
    return 0;
}
