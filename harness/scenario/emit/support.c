#include "harness/scenario/emit/support.h"

#include <string.h>

#define NEEDS(name) (1U << SUPPORT_##name)

/* Stands before statements that threads must not run at the same time. */
#define CRITICAL "#pragma omp critical\n"

/* Each needs only earlier ones. */
static const struct {
    unsigned needs;
    const char *code;
} pieces[SUPPORT_COUNT] = {
    [SUPPORT_CREATE] = { 0,
                         "static omp_allocator_handle_t created(omp_allocator_handle_t handle)\n"
                         "{\n"
                         "    assume(handle != omp_null_allocator, \"an allocator was refused\");\n"
                         "    return handle;\n"
                         "}\n" },
    [SUPPORT_BLOCKS] = { 0,
                         "enum { ZEROED = 1, READ_ONLY = 2 };\n"
                         "\n"
                         "/* Checks a new block, and fills it. */\n"
                         "static void take(struct block *block, void *result, size_t size,\n"
                         "                 omp_allocator_handle_t owner, size_t alignment, int "
                         "how)\n"
                         "{\n"
                         "    static unsigned char tag;\n"
                         "    const uintptr_t start = (uintptr_t)result;\n"
                         "\n"
                         "    if (result == NULL)\n"
                         "        return;\n"
                         "    check(size < (size_t)1 << 58, \"a block of an impossible size\");\n"
                         "    check(start % alignment == 0, \"the block is "
                         "misaligned\");\n" CRITICAL "    {\n"
                         "        for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)\n"
                         "            check(start >= (uintptr_t)blocks[i].at + blocks[i].size ||\n"
                         "                      start + size <= (uintptr_t)blocks[i].at,\n"
                         "                  \"two live blocks overlap\");\n"
                         "        tag = tag % 255 + 1;\n"
                         "        *block = (struct block){ result, size, owner, "
                         "how & READ_ONLY ? 0 : tag };\n"
                         "    }\n"
                         "    for (size_t i = 0; i < size && (how & ZEROED); i++)\n"
                         "        check(block->at[i] == 0, \"the block is not zeroed\");\n"
                         "    if (block->tag != 0)\n"
                         "        memset(result, block->tag, size);\n"
                         "}\n"
                         "\n"
                         "static void verify(const unsigned char *at, size_t size, unsigned char "
                         "tag)\n"
                         "{\n"
                         "    for (size_t i = 0; i < size && tag != 0; i++)\n"
                         "        check(at[i] == tag, \"a block has lost its contents\");\n"
                         "}\n"
                         "\n"
                         "/* Checks a block that is about to be freed or resized, and forgets it. "
                         "*/\n"
                         "static struct block give_back(struct block *block)\n"
                         "{\n"
                         "    const struct block old = *block;\n"
                         "\n"
                         "    verify(old.at, old.size, old.tag);\n" CRITICAL
                         "    *block = (struct block){ 0 };\n"
                         "    return old;\n"
                         "}\n" },
    [SUPPORT_RESIZE] = { NEEDS(BLOCKS),
                         "/* After a failure the old block is still there. */\n"
                         "static void check_resize(struct block *block, struct block old, "
                         "void *result, size_t size)\n"
                         "{\n"
                         "    if (result != NULL && size < (size_t)1 << 58)\n"
                         "        verify(result, size < old.size ? size : old.size, old.tag);\n"
                         "    if (result != NULL || size == 0)\n"
                         "        return;\n"
                         "    verify(old.at, old.size, old.tag);\n" CRITICAL "    *block = old;\n"
                         "}\n" },
    [SUPPORT_POOL] = { 0, "static void check_pool(omp_allocator_handle_t owner, size_t pool_size)\n"
                          "{\n"
                          "    size_t held = 0;\n"
                          "\n" CRITICAL
                          "    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)\n"
                          "        held += blocks[i].owner == owner ? blocks[i].size : 0;\n"
                          "    check(held <= pool_size, \"the live blocks exceed pool_size\");\n"
                          "}\n" },
    [SUPPORT_FAULTS] = { 0,
                         "/* 'ompact run' supplies these. */\n"
                         "int ompact_fail(const char *fault) __attribute__((weak));\n"
                         "void ompact_heal(void) __attribute__((weak));\n"
                         "\n"
                         "/* The runtime's own start-up is not to meet a fault. */\n"
                         "static void prepare_for_faults(void)\n"
                         "{\n"
                         "    const omp_allocator_handle_t all[] = { omp_default_mem_alloc, "
                         "omp_high_bw_mem_alloc,\n"
                         "                                           omp_large_cap_mem_alloc };\n"
                         "\n"
                         "    assume(ompact_fail != NULL, \"the faults need 'ompact run'\");\n"
                         "    for (int i = 0; i < 3; i++) {\n"
                         "        void *block = omp_alloc(64, all[i]);\n"
                         "        if (block != NULL)\n"
                         "            omp_free(block, all[i]);\n"
                         "    }\n"
                         "}\n" },
    [SUPPORT_THREADS] = { 0,
                          "static struct helper {\n"
                          "    pthread_t thread;\n"
                          "    sem_t turn, done;\n"
                          "    void (*step)(void); /* NULL while there is no thread. */\n"
                          "} helpers[8];\n"
                          "\n"
                          "static void *help(void *argument)\n"
                          "{\n"
                          "    struct helper *helper = argument;\n"
                          "\n"
                          "    while (sem_wait(&helper->turn) == 0 && helper->step != NULL) {\n"
                          "        helper->step();\n"
                          "        sem_post(&helper->done);\n"
                          "    }\n"
                          "    return NULL;\n"
                          "}\n"
                          "\n"
                          "/* Has a POSIX thread take a step, and waits. With NULL, it exits. */\n"
                          "static void on_thread(int number, void (*step)(void))\n"
                          "{\n"
                          "    struct helper *helper = &helpers[number];\n"
                          "\n"
                          "    if (helper->step == NULL) {\n"
                          "        sem_init(&helper->turn, 0, 0);\n"
                          "        sem_init(&helper->done, 0, 0);\n"
                          "        assume(pthread_create(&helper->thread, NULL, help, helper) == "
                          "0, "
                          "\"no thread\");\n"
                          "    }\n"
                          "    helper->step = step;\n"
                          "    sem_post(&helper->turn);\n"
                          "    if (step != NULL)\n"
                          "        sem_wait(&helper->done);\n"
                          "    else\n"
                          "        pthread_join(helper->thread, NULL);\n"
                          "}\n" },
};

static void add_code(struct text *text, const char *code, bool concurrent)
{
    for (const char *pragma; !concurrent && (pragma = strstr(code, CRITICAL)) != NULL;) {
        text_add_bytes(text, code, (size_t)(pragma - code));
        code = pragma + strlen(CRITICAL);
    }
    text_printf(text, "%s\n", code);
}

void support_add(struct text *text, unsigned wanted, bool concurrent)
{
    for (unsigned piece = SUPPORT_COUNT; piece-- > 0;)
        if (wanted & (1U << piece))
            wanted |= pieces[piece].needs;
    for (unsigned piece = 0; piece < SUPPORT_COUNT; piece++)
        if (wanted & (1U << piece))
            add_code(text, pieces[piece].code, concurrent);
}
