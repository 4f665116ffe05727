#define OMPACT_LEDGER
#include <ompact/ledger.h>

#include "harness/base/text.h"
#include "suites/self/unit.h"

#include <memkind.h>
#include <stdint.h>
#include <string.h>

static struct ompact_misuse last;
static int misuses;

static void remember(const struct ompact_misuse *misuse, void *data)
{
    last = *misuse;
    ++*(int *)data;
}

static char *report(void)
{
    char *text = NULL;
    size_t length;
    FILE *stream = open_memstream(&text, &length);

    ompact_ledger_report(stream);
    fclose(stream);
    return text;
}

UNIT_TEST(unfreed_blocks_are_grouped_by_site_with_most_bytes_first)
{
    void *blocks[] = {
        ompact_malloc_at(10, "a.c", 1),        ompact_malloc_at(20, "a.c", 1),
        ompact_calloc_at(25, 4, "a.c", 2),     ompact_memalign_at(4096, 30, "b.c", 1),
        ompact_realloc_at(NULL, 1, "b.c", 99),
    };

    CU_ASSERT_EQUAL((uintptr_t)blocks[3] % 4096, 0);
    CU_ASSERT_STRING_EQUAL(report(), "ompact: not freed: 161 bytes in 5 blocks\n"
                                     "  a.c:2: 100 bytes in 1 block\n"
                                     "  a.c:1: 30 bytes in 2 blocks\n"
                                     "  b.c:1: 30 bytes in 1 block\n"
                                     "  b.c:99: 1 byte in 1 block\n");
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        ompact_free(blocks[i]);
    ompact_free(NULL);
    CU_ASSERT_STRING_EQUAL(report(), "ompact: no unfreed blocks\n");
}

UNIT_TEST(a_failed_realloc_keeps_its_old_entry)
{
    void *block = ompact_malloc_at(10, "old.c", 1);

    CU_ASSERT_PTR_NULL(ompact_realloc_at(block, SIZE_MAX / 2, "new.c", 2));
    CU_ASSERT_PTR_NULL(ompact_calloc(SIZE_MAX / 2 + 2, 2));
    CU_ASSERT(ends_with(report(), "block\n  old.c:1: 10 bytes in 1 block\n"));
    block = ompact_realloc_at(block, 5000, "new.c", 2);
    CU_ASSERT(ends_with(report(), "block\n  new.c:2: 5000 bytes in 1 block\n"));
    ompact_free(ompact_realloc(block, 0)); /* Heaps differ on whether that gives NULL. */
    CU_ASSERT_EQUAL(ompact_ledger_report(NULL), 0);
}

UNIT_TEST(a_double_free_names_its_sites_however_long_ago)
{
    void *block = ompact_malloc_at(3000, "x.c", 1);

    ompact_ledger_set_handler(remember, &misuses);
    ompact_free_at(block, "x.c", 2);
    for (int i = 0; i < 5000; i++)
        free(malloc(8));
    ompact_free_at(block, "x.c", 3);
    CU_ASSERT(misuses == 1 && last.kind == OMPACT_DOUBLE_FREE && last.pointer == block);
    CU_ASSERT(last.allocated.line == 1 && last.first_freed.line == 2 && last.site.line == 3);
    CU_ASSERT_PTR_NULL(ompact_realloc(block, 1));
    CU_ASSERT_EQUAL(misuses, 2);
}

UNIT_TEST(plain_free_takes_a_block_off_the_ledger)
{
    void *volatile block = ompact_malloc_at(8, "x.c", 1);
    void (*volatile plain_free)(void *) = free;

    ompact_ledger_set_handler(remember, &misuses);
    plain_free(block);
    ompact_free(block);
    CU_ASSERT(last.kind == OMPACT_DOUBLE_FREE && last.allocated.line == 1 &&
              !last.first_freed.file);
    CU_ASSERT_EQUAL(ompact_ledger_report(NULL), 0);
}

UNIT_TEST(unknown_pointers_are_not_freed)
{
    char *block = ompact_malloc_at(100, "x.c", 1);
    char *foreign = strdup("made elsewhere");

    ompact_ledger_set_handler(remember, &misuses);
    ompact_free(block + 8);
    CU_ASSERT(last.kind == OMPACT_UNKNOWN_POINTER && last.allocated.line == 1);
    ompact_free(foreign);
    CU_ASSERT(last.kind == OMPACT_UNKNOWN_POINTER && last.allocated.file == NULL);
    CU_ASSERT_STRING_EQUAL(foreign, "made elsewhere");
    ompact_free(block);
    CU_ASSERT_EQUAL(misuses, 2);
}

UNIT_TEST(an_adopted_block_is_listed_until_anything_frees_it)
{
    char *blocks[] = { strdup("one"), strdup("two"), strdup("six"),
                       memkind_malloc(MEMKIND_DEFAULT, 4) };

    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        ompact_adopt_at(blocks[i], 4, "x.c", 1);
    ompact_adopt(NULL, 1);
    CU_ASSERT(ends_with(report(), "x.c:1: 16 bytes in 4 blocks\n"));
    ompact_free(blocks[0]);
    free(blocks[1]);
    ompact_free(ompact_realloc(blocks[2], 1000));
    memkind_free(NULL, blocks[3]);
    CU_ASSERT_EQUAL(ompact_ledger_report(NULL), 0);
}
