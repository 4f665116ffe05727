/*
 * Other threads may be running the code. So the entry gets one short jump, written by one store,
 * to a relay nearby that makes the long jump.
 */
#include "harness/shim/core/divert.h"

#include "harness/shim/core/modules.h"
#include "harness/shim/core/system.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__x86_64__)

typedef uint64_t jump_word;

enum { JUMP_REACH = 1 << 30, JUMP_LENGTH = 5, JUMP_OPCODE = 0xe9 };
static const uint32_t landing_pad = 0xfa1e0ff3;                        /* endbr64 */
static const unsigned char relay_code[8] = { 0xff, 0x25, 2, 0, 0, 0 }; /* jmp *2(%rip) */

static jump_word jump(const jump_word *from, uintptr_t to)
{
    const uint32_t distance = (uint32_t)(to - (uintptr_t)from - JUMP_LENGTH);
    jump_word kept;

    memcpy(&kept, from, sizeof(kept));
    return (kept >> (8 * JUMP_LENGTH) << (8 * JUMP_LENGTH)) | (jump_word)distance << 8 |
           JUMP_OPCODE;
}

#elif defined(__aarch64__)

typedef uint32_t jump_word;

enum { JUMP_REACH = 1 << 27, JUMP_OPCODE = 0x14000000, JUMP_DISTANCE_MASK = 0x03ffffff };
static const uint32_t landing_pad = 0xd503245f;                   /* bti c */
static const uint32_t relay_code[2] = { 0x58000050, 0xd61f0200 }; /* ldr x16, 8; br x16 */

static jump_word jump(const jump_word *from, uintptr_t to)
{
    return JUMP_OPCODE | ((jump_word)((to - (uintptr_t)from) >> 2) & JUMP_DISTANCE_MASK);
}

#endif

static uintptr_t page_of(uintptr_t address)
{
    return address & ~((uintptr_t)getpagesize() - 1);
}

/* What the loader made of the page, or -1. */
static int protection_of(uintptr_t address)
{
    struct module module;
    int protection = -1;

    module_holding(address, &module);
    for (size_t i = 0; i < module.segment_count; i++) {
        const ElfW(Phdr) *segment = &module.segments[i];
        const uintptr_t start = module.bias + segment->p_vaddr;
        const uintptr_t end = start + segment->p_memsz;

        if (segment->p_type == PT_GNU_RELRO && address >= page_of(start) && address < page_of(end))
            return PROT_READ;
        if (segment->p_type == PT_LOAD && address >= start && address < end)
            protection = PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                         (segment->p_flags & PF_X ? PROT_EXEC : 0);
    }
    return protection;
}

static bool protect(const void *word, size_t size, int protection)
{
    const uintptr_t page = page_of((uintptr_t)word);

    return mprotect((void *)page, (uintptr_t)word + size - page, protection) == 0;
}

bool divert_word(uintptr_t *word, uintptr_t value)
{
    const int protection = protection_of((uintptr_t)word);

    if (protection < 0 || !protect(word, sizeof(*word), protection | PROT_WRITE))
        return false;
    __atomic_store_n(word, value, __ATOMIC_RELEASE);
    protect(word, sizeof(*word), protection);
    return true;
}

#if defined(__x86_64__) || defined(__aarch64__)

enum { SEARCH_STEPS = 256 };

/* Tries further and further away, on either side. */
static char *take_page_near(uintptr_t address)
{
    for (uintptr_t step = 1; step < SEARCH_STEPS; step++) {
        const uintptr_t distance = step * (JUMP_REACH / SEARCH_STEPS);
        char *page =
            system_take_page_at(page_of(step % 2 ? address - distance : address + distance));

        if (page != NULL)
            return page;
    }
    return NULL;
}

static uintptr_t make_relay(uintptr_t near, uintptr_t destination)
{
    char *relay = take_page_near(near);
    const size_t length = sizeof(relay_code) + sizeof(destination);

    if (relay == NULL)
        return 0;
    memcpy(relay, relay_code, sizeof(relay_code));
    memcpy(relay + sizeof(relay_code), &destination, sizeof(destination));
    __builtin___clear_cache(relay, relay + length);
    return protect(relay, length, PROT_READ | PROT_EXEC) ? (uintptr_t)relay : 0;
}

bool divert_function(uintptr_t function, uintptr_t replacement)
{
    const bool has_pad = memcmp((const void *)function, &landing_pad, sizeof(landing_pad)) == 0;
    jump_word *entry = (jump_word *)(function + (has_pad ? sizeof(landing_pad) : 0));
    const uintptr_t relay = make_relay(function, replacement);

    if (relay == 0 || !protect(entry, sizeof(*entry), PROT_READ | PROT_WRITE | PROT_EXEC))
        return false;
    __atomic_store_n(entry, jump(entry, relay), __ATOMIC_SEQ_CST);
    __builtin___clear_cache((char *)entry, (char *)(entry + 1));
    protect(entry, sizeof(*entry), PROT_READ | PROT_EXEC);
    return true;
}

#else

bool divert_function(uintptr_t function, uintptr_t replacement)
{
    (void)function;
    (void)replacement;
    return false;
}

#endif
