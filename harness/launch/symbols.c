#include "harness/launch/symbols.h"

#include "harness/base/memory.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { SCOPES_MAX = 256 };

struct opened {
    char *path;
    Dwfl *session;
    Dwfl_Module *module; /* NULL if the file cannot be read. */
};

/* Left to itself, libdw would wait for a debuginfod server that a cluster cannot reach. */
static int find_debuginfo_locally(Dwfl_Module *module, void **data, const char *name,
                                  Dwarf_Addr base, const char *file, const char *link,
                                  GElf_Word checksum, char **found)
{
    AUTO_FREE char *servers = xstrdup(getenv("DEBUGINFOD_URLS"));

    unsetenv("DEBUGINFOD_URLS");
    const int descriptor =
        dwfl_standard_find_debuginfo(module, data, name, base, file, link, checksum, found);
    if (servers != NULL)
        setenv("DEBUGINFOD_URLS", servers, 1);
    return descriptor;
}

static Dwfl_Module *open_module(const char *path)
{
    static const Dwfl_Callbacks callbacks = { .find_debuginfo = find_debuginfo_locally };
    static struct opened *all;
    static size_t count;
    struct stat status;

    for (size_t i = 0; i < count; i++)
        if (strcmp(all[i].path, path) == 0)
            return all[i].module;

    struct opened *opened = APPEND(all, count);
    opened->path = xstrdup(path);
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        opened->session = dwfl_begin(&callbacks);
    if (opened->session != NULL) {
        opened->module = dwfl_report_elf(opened->session, path, path, -1, 0, true);
        dwfl_report_end(opened->session, NULL, NULL);
    }
    return opened->module;
}

/* clang writes no index of addresses, so the units are searched if the index has nothing. */
static Dwarf_Die *unit_holding(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);

    if (unit != NULL && dwarf_haspc(unit, address - *bias) > 0)
        return unit;
    for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias)) != NULL;)
        if (dwarf_haspc(unit, address - *bias) > 0)
            break;
    return unit;
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;

    dwarf_formudata(dwarf_attr(entry, name, &attribute), &number);
    return number;
}

static struct source_frame site_of_inlining(Dwarf_Die *unit, Dwarf_Die *inlined)
{
    Dwarf_Files *files = NULL;

    dwarf_getsrcfiles(unit, &files, NULL);
    const char *file = dwarf_filesrc(files, number_of(inlined, DW_AT_call_file), NULL, NULL);
    return (struct source_frame){
        .file = file,
        .line = file ? (unsigned)number_of(inlined, DW_AT_call_line) : 0,
    };
}

static bool find_child_holding(Dwarf_Die *parent, Dwarf_Addr address, Dwarf_Die *child)
{
    for (int end = dwarf_child(parent, child); end == 0; end = dwarf_siblingof(child, child))
        if (dwarf_haspc(child, address) > 0)
            return true;
    return false;
}

/*
 * Names frames[0], and adds a frame for each level of inlining. Returns the count.
 * dwarf_getscopes would read all of a unit for each address, which takes long with C++.
 */
static size_t unfold_inlining(Dwarf_Die *unit, Dwarf_Addr address, struct source_frame *frames,
                              size_t room)
{
    Dwarf_Die scopes[SCOPES_MAX] = { *unit };
    size_t depth = 1, count = 1;

    while (depth < SCOPES_MAX && find_child_holding(&scopes[depth - 1], address, &scopes[depth]))
        depth++;
    while (depth-- > 0) {
        const int tag = dwarf_tag(&scopes[depth]);

        if (tag != DW_TAG_subprogram && tag != DW_TAG_inlined_subroutine)
            continue;
        frames[count - 1].function = dwarf_diename(&scopes[depth]);
        if (tag == DW_TAG_subprogram || count == room)
            break;
        frames[count++] = site_of_inlining(unit, &scopes[depth]);
    }
    return count;
}

/* A symbol with no size is only the nearest before the address, which would mislead. */
static const char *symbol_holding(Dwfl_Module *module, Dwarf_Addr address)
{
    GElf_Off into;
    GElf_Sym symbol;
    const char *name = dwfl_module_addrinfo(module, address, &into, &symbol, NULL, NULL, NULL);

    return name != NULL && into < symbol.st_size ? name : NULL;
}

size_t symbols_look_up(const char *module, uintptr_t offset, struct source_frame *frames,
                       size_t room)
{
    Dwfl_Module *opened = open_module(module);
    const Dwarf_Addr call = offset - 1; /* The return address may belong to the next line. */
    Dwarf_Addr bias = 0;
    size_t count = 1;

    if (opened == NULL || room == 0 || offset == 0)
        return 0;

    frames[0] = (struct source_frame){ 0 };
    Dwarf_Die *unit = unit_holding(opened, call, &bias);
    if (unit != NULL) {
        Dwarf_Line *line = dwarf_getsrc_die(unit, call - bias);
        int number = 0;

        if (line != NULL && dwarf_lineno(line, &number) == 0 && number > 0) {
            frames[0].file = dwarf_linesrc(line, NULL, NULL);
            frames[0].line = frames[0].file ? (unsigned)number : 0;
        }
        count = unfold_inlining(unit, call - bias, frames, room);
    }
    if (frames[count - 1].function == NULL)
        frames[count - 1].function = symbol_holding(opened, call);
    return count > 1 || frames[0].file != NULL || frames[0].function != NULL ? count : 0;
}
