#include "harness/subject/library_file.h"

#include "harness/base/memory.h"
#include "harness/base/text.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum { VERSION_MAX = 80 };

/* The linker's name for our own file header. */
extern const ElfW(Ehdr) __ehdr_start;

static const char *machine_name(unsigned machine)
{
    static const char *const names[] = {
        [EM_X86_64] = "x86-64", [EM_386] = "x86",      [EM_AARCH64] = "AArch64", [EM_ARM] = "Arm",
        [EM_PPC64] = "POWER",   [EM_RISCV] = "RISC-V", [EM_S390] = "IBM Z",
    };

    return machine < COUNT_OF(names) && names[machine] ? names[machine] : "unknown processor";
}

static int word_bits(const unsigned char *identification)
{
    return identification[EI_CLASS] == ELFCLASS64 ? 64 : 32;
}

static bool is_program(Elf *elf, const GElf_Phdr *dynamic)
{
    Elf_Data *data =
        elf_getdata_rawchunk(elf, (int64_t)dynamic->p_offset, dynamic->p_filesz, ELF_T_DYN);
    GElf_Dyn entry;

    for (int i = 0; data != NULL && gelf_getdyn(data, i, &entry) != NULL; i++)
        if (entry.d_tag == DT_FLAGS_1 && (entry.d_un.d_val & DF_1_PIE))
            return true;
    return false;
}

/* The loader does not notice a file that was cut short: it dies of SIGBUS. */
static bool check_segments(Elf *elf, const GElf_Ehdr *header, const char *name, char **error)
{
    size_t file_size = 0;

    elf_rawfile(elf, &file_size);
    for (int i = 0; i < header->e_phnum; i++) {
        GElf_Phdr segment;

        if (gelf_getphdr(elf, i, &segment) == NULL ||
            segment.p_offset + segment.p_filesz > file_size)
            return refuse(error, "%s is damaged: the file ends too early", name);
        if (segment.p_type == PT_DYNAMIC && is_program(elf, &segment))
            return refuse(error, "%s is a program, not a shared library", name);
    }
    return true;
}

static bool check_loadable(Elf *elf, const char *name, char **error)
{
    GElf_Ehdr header;

    if (elf_kind(elf) == ELF_K_AR)
        return refuse(error,
                      "%s is a static archive, not a shared library. If it was compiled with "
                      "-fPIC, make one of it: "
                      "cc -shared -o runtime.so -Wl,--whole-archive ARCHIVE -Wl,--no-whole-archive "
                      "-pthread -ldl",
                      name);
    if (elf_kind(elf) != ELF_K_ELF || gelf_getehdr(elf, &header) == NULL)
        return refuse(error, "%s is not a shared library: it is no ELF file", name);
    if (header.e_machine != __ehdr_start.e_machine ||
        word_bits(header.e_ident) != word_bits(__ehdr_start.e_ident))
        return refuse(error, "%s is for another architecture: %d-bit %s, and this is %d-bit %s",
                      name, word_bits(header.e_ident), machine_name(header.e_machine),
                      word_bits(__ehdr_start.e_ident), machine_name(__ehdr_start.e_machine));
    if (header.e_type != ET_DYN)
        return refuse(error, "%s is %s, not a shared library", name,
                      header.e_type == ET_EXEC ? "a program" : "an object file");
    return check_segments(elf, &header, name, error);
}

static char *read_build_id(Elf *elf)
{
    const void *bytes = NULL;
    const ssize_t length = dwelf_elf_gnu_build_id(elf, &bytes);
    struct text id = { 0 };

    for (ssize_t i = 0; i < length; i++)
        text_printf(&id, "%02x", ((const unsigned char *)bytes)[i]);
    return id.bytes;
}

/* What follows the mark, wherever the file has it. */
static struct strings texts_after(Elf *elf, const char *mark)
{
    struct strings texts = { 0 };
    size_t size = 0;
    const char *at = elf_rawfile(elf, &size);

    for (const char *end = at + size; (at = memmem(at, (size_t)(end - at), mark, strlen(mark)));) {
        at += strlen(mark);
        strings_printf(&texts, "%.*s", (int)MIN(end - at, VERSION_MAX), at);
    }
    return texts;
}

/* libomp and its descendants carry a line such as "@(#) LLVM OMP version: 5.0.20140926". */
static char *read_version_line(Elf *elf)
{
    AUTO_STRINGS struct strings lines = texts_after(elf, "@(#) ");

    for (size_t i = 0; i < lines.count; i++)
        if (strstr(lines.items[i], "OMP version: ") != NULL)
            return xstrdup(lines.items[i]);
    return NULL;
}

/* The newest of the marks "GCC: (vendor) 12.2.0": the C library's start files bring older ones. */
static char *read_gcc_release(Elf *elf)
{
    size_t size = 0;
    const char *file = elf_rawfile(elf, &size);
    const char *newest = NULL;

    /* Other runtimes are built with GCC too. This is how libgomp starts its messages. */
    if (memmem(file, size, "\nlibgomp: ", strlen("\nlibgomp: ")) == NULL)
        return NULL;

    AUTO_STRINGS struct strings marks = texts_after(elf, "GCC: (");
    for (size_t i = 0; i < marks.count; i++) {
        char *number = strstr(marks.items[i], ") ");
        if (number == NULL)
            continue;
        number += strlen(") ");
        number[strspn(number, "0123456789.")] = '\0';
        if (strverscmp(number, or_empty(newest)) > 0)
            newest = number;
    }
    return xstrdup(newest);
}

static void read_symbols(Elf *elf, Elf_Scn *section, size_t names, struct library_file *library)
{
    Elf_Data *data = elf_getdata(section, NULL);
    const char *newest_interface = NULL;
    bool makes_teams = false;
    bool keeps_default = false;
    GElf_Sym symbol;

    for (int i = 0; data != NULL && gelf_getsym(data, i, &symbol) != NULL; i++) {
        const char *name = elf_strptr(elf, names, symbol.st_name);

        if (name == NULL)
            continue;
        if (symbol.st_shndx == SHN_UNDEF) {
            if (starts_with(name, "omp_") || starts_with(name, "GOMP_") ||
                starts_with(name, "__kmpc_"))
                strings_add(&library->imports, name);
            continue;
        }
        makes_teams |= strcmp(name, "GOMP_parallel") == 0;
        keeps_default |= strcmp(name, "omp_get_default_allocator") == 0;
        if (symbol.st_shndx == SHN_ABS && starts_with(name, "GOMP_") && name[5] != 'P' &&
            (newest_interface == NULL || strverscmp(name, newest_interface) > 0))
            newest_interface = name;
    }
    library->can_be_host = makes_teams && keeps_default;
    if (library->version == NULL && newest_interface != NULL)
        library->version = format_string("interface %s", newest_interface);
}

static unsigned read_clang_release(Elf *elf)
{
    AUTO_STRINGS struct strings releases = texts_after(elf, "clang version ");

    return releases.count > 0 ? (unsigned)strtoul(releases.items[0], NULL, 10) : 0;
}

/* What a compiler's instrumentation leaves among the symbols. */
static void read_instruments(Elf *elf, Elf_Scn *section, size_t names, struct library_file *library)
{
    /* The earliest listed wins. A library that wraps gcov's writer does not want it called. */
    static const char *const writers[] = { "__wrap___gcov_exit", "__gcov_exit",
                                           "llvm_writeout_files", "__llvm_profile_write_file" };
    size_t chosen = COUNT_OF(writers);
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym symbol;

    for (int i = 0; data != NULL && gelf_getsym(data, i, &symbol) != NULL; i++) {
        const char *name = elf_strptr(elf, names, symbol.st_name);

        if (name == NULL)
            continue;
        if (strcmp(name, "__asan_init") == 0)
            library->sanitizer = "asan";
        else if (strcmp(name, "__tsan_init") == 0)
            library->sanitizer = "tsan";
        else if (starts_with(name, "__ubsan_handle_") && library->sanitizer == NULL)
            library->sanitizer = "ubsan"; /* The libraries of the other two include it. */
        for (size_t w = 0; w < chosen; w++) {
            if (symbol.st_shndx != SHN_UNDEF && strcmp(name, writers[w]) == 0) {
                library->counter_writer = symbol.st_value;
                chosen = w;
            }
        }
    }
}

static void read_contents(Elf *elf, struct library_file *library)
{
    library->build_id = read_build_id(elf);
    library->version = read_version_line(elf);
    library->gcc_release = read_gcc_release(elf);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) != NULL;) {
        GElf_Shdr header;

        if (gelf_getshdr(section, &header) == NULL)
            continue;
        if (header.sh_type == SHT_DYNSYM)
            read_symbols(elf, section, header.sh_link, library);
        if (header.sh_type == SHT_DYNSYM || header.sh_type == SHT_SYMTAB)
            read_instruments(elf, section, header.sh_link, library);
    }
    if (library->sanitizer != NULL)
        library->clang_release = read_clang_release(elf);
}

bool library_file_read(const char *path, const char *name, struct library_file *library,
                       char **error)
{
    struct stat status;

    *library = (struct library_file){ 0 };
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return refuse(error, "%s is %s, not a shared library", name,
                      S_ISDIR(status.st_mode) ? "a folder" : "a device or pipe");

    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return refuse(error, "cannot read %s: %s", name, strerror(errno));

    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    const bool loadable = check_loadable(elf, name, error);
    if (loadable)
        read_contents(elf, library);
    elf_end(elf);
    close(descriptor);
    return loadable;
}

void library_file_free(struct library_file *library)
{
    free(library->version);
    free(library->gcc_release);
    free(library->build_id);
    strings_free(&library->imports);
}
