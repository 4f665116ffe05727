#include "harness/shim/attach/dynamic.h"

#include "harness/shared/prefix.h"

#include <string.h>

/* The loader has added the bias already, except where the section is read-only. */
static void *address_in(const struct module *module, const ElfW(Dyn) * entry)
{
    const uintptr_t address = entry->d_un.d_ptr;

    return (void *)(address < module->bias ? address + module->bias : address);
}

/* The table tells no count: the last symbol ends the chain that starts highest. */
static size_t count_hashed_symbols(const uint32_t *table)
{
    enum { BUCKET_COUNT, FIRST_HASHED, FILTER_WORDS, FILTER_SHIFT, HEADER_LENGTH };
    const uint32_t *buckets =
        table + HEADER_LENGTH + table[FILTER_WORDS] * (sizeof(ElfW(Addr)) / sizeof(*table));
    const uint32_t *chains = buckets + table[BUCKET_COUNT];
    uint32_t last = 0;

    for (uint32_t i = 0; i < table[BUCKET_COUNT]; i++)
        last = buckets[i] > last ? buckets[i] : last;
    if (last < table[FIRST_HASHED])
        return table[FIRST_HASHED];
    while ((chains[last - table[FIRST_HASHED]] & 1) == 0)
        last++;
    return (size_t)last + 1;
}

static void read_entry(struct dynamic *dynamic, const ElfW(Dyn) * entry)
{
    void *address = address_in(&dynamic->module, entry);

    switch (entry->d_tag) {
    case DT_SYMTAB:
        dynamic->symbols = address;
        break;
    case DT_STRTAB:
        dynamic->names = address;
        break;
    case DT_HASH:
        dynamic->symbol_count = ((const uint32_t *)address)[1];
        break;
    case DT_GNU_HASH:
        dynamic->symbol_count = count_hashed_symbols(address);
        break;
    case DT_RELA:
    case DT_JMPREL:
        dynamic->relocations[entry->d_tag == DT_JMPREL].entries = address;
        break;
    case DT_RELASZ:
    case DT_PLTRELSZ:
        dynamic->relocations[entry->d_tag == DT_PLTRELSZ].count =
            entry->d_un.d_val / sizeof(ElfW(Rela));
        break;
    default:
        break;
    }
}

struct dynamic dynamic_of(struct module module)
{
    struct dynamic dynamic = { .module = module };

    for (size_t i = 0; i < module.segment_count; i++) {
        const ElfW(Dyn) *entry = (const void *)(module.bias + module.segments[i].p_vaddr);

        for (; module.segments[i].p_type == PT_DYNAMIC && entry->d_tag != DT_NULL; entry++)
            read_entry(&dynamic, entry);
    }
    return dynamic;
}

const char *dynamic_function_name(const struct dynamic *dynamic, size_t index)
{
    const ElfW(Sym) *symbol = &dynamic->symbols[index];

    if (symbol->st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC)
        return NULL;
    return dynamic->names + symbol->st_name;
}

uintptr_t dynamic_function(const struct dynamic *dynamic, const char *name)
{
    for (size_t i = 0; i < dynamic->symbol_count; i++) {
        const char *candidate = dynamic_function_name(dynamic, i);

        if (candidate != NULL && strcmp(candidate, name) == 0)
            return dynamic->module.bias + dynamic->symbols[i].st_value;
    }
    return 0;
}

enum family family_of_name(const char *name)
{
    static const struct {
        const char *prefix;
        enum family family;
    } prefixes[] = {
        { "malloc", FAMILY_MALLOC },
        { "calloc", FAMILY_MALLOC },
        { "realloc", FAMILY_MALLOC },
        { "free", FAMILY_MALLOC },
        { "memalign", FAMILY_MALLOC },
        { "posix_memalign", FAMILY_MALLOC },
        { "aligned_alloc", FAMILY_MALLOC },
        { "valloc", FAMILY_MALLOC },
        { "pvalloc", FAMILY_MALLOC },
        { "_Zn", FAMILY_NEW },
        { "_Zd", FAMILY_NEW },
        { "memkind_", FAMILY_PROVIDER },
        { "hbw_", FAMILY_PROVIDER },
        { "numa_available", FAMILY_PROVIDER },
        { "omp_", FAMILY_PROVIDER },
        { "GOMP_", FAMILY_PROVIDER },
        { "__kmpc_", FAMILY_PROVIDER },
        { "cuda", FAMILY_PROVIDER },
        { "hip", FAMILY_PROVIDER },
    };

    for (size_t i = 0; i < sizeof(prefixes) / sizeof(prefixes[0]); i++)
        if (name[0] == prefixes[i].prefix[0] && starts_with(name, prefixes[i].prefix))
            return prefixes[i].family;
    return FAMILY_NONE;
}
