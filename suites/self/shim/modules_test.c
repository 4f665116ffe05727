#include "harness/shim/core/modules.h"
#include "suites/self/unit.h"

/* The layout of glibc 2.28's loader, into whose gap the kernel puts other libraries. */
UNIT_TEST(a_gap_between_segments_is_no_part_of_a_module)
{
    const ElfW(Phdr) segments[] = {
        { .p_type = PT_LOAD, .p_vaddr = 0, .p_memsz = 0x2c000 },
        { .p_type = PT_NOTE, .p_vaddr = 0x100000, .p_memsz = 0x10 },
        { .p_type = PT_LOAD, .p_vaddr = 0x22c000, .p_memsz = 0x3000 },
    };
    const struct module module = { .bias = 0x7000000, .segments = segments, .segment_count = 3 };

    CU_ASSERT_FALSE(module_contains(&module, 0x6ffffff));
    CU_ASSERT_TRUE(module_contains(&module, 0x7000000));
    CU_ASSERT_TRUE(module_contains(&module, 0x702bfff));
    CU_ASSERT_FALSE(module_contains(&module, 0x702c000));
    CU_ASSERT_FALSE(module_contains(&module, 0x7100000));
    CU_ASSERT_TRUE(module_contains(&module, 0x722c000));
    CU_ASSERT_FALSE(module_contains(&module, 0x722f000));
}

UNIT_TEST(the_loader_holds_its_own_code_only)
{
    CU_ASSERT_TRUE(loader_contains((const void *)_r_debug.r_brk));
    CU_ASSERT_FALSE(loader_contains((const void *)(uintptr_t)module_at));
    CU_ASSERT_FALSE(loader_contains(NULL));
}
