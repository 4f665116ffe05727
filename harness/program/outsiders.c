#include "harness/program/outsiders.h"

#include "harness/base/descendants.h"
#include "harness/base/in_guest.h"
#include "harness/base/memory.h"
#include "harness/shared/record/kernel.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

struct search {
    struct outsiders *outsiders;
    const struct record *record;
};

bool program_is_static(const char *path)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    size_t segments = 0;

    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    bool is_static = elf != NULL && elf_getphdrnum(elf, &segments) == 0 && segments > 0;
    for (size_t i = 0; i < segments; i++) {
        GElf_Phdr segment;

        if (gelf_getphdr(elf, (int)i, &segment) != NULL && segment.p_type == PT_INTERP)
            is_static = false;
    }
    elf_end(elf);
    if (descriptor >= 0)
        close(descriptor);
    return is_static;
}

static bool has_joined(const struct record *record, pid_t pid, const char *program)
{
    RECORD_EACH (const struct record_process, process, record, record->processes, next) {
        if (process->pid == pid && process->program != 0 &&
            strcmp(record_text(record, process->program), program) == 0)
            return true;
    }
    return false;
}

/* A child that has not run exec is still its parent's program. */
static void meet(pid_t pid, pid_t thread, void *context)
{
    const struct search *search = context;
    struct outsiders *outsiders = search->outsiders;
    struct process_stats stats;

    if (thread != pid || !kernel_process_stats(pid, &stats) || stats.is_forked)
        return;

    AUTO_FREE char *link = format_string("/proc/%d/exe", pid);
    AUTO_FREE char *program = realpath(link, NULL);
    if (program == NULL || has_joined(search->record, pid, program))
        return;
    for (size_t i = 0; i < outsiders->count; i++) {
        if (outsiders->items[i].pid == pid && strcmp(outsiders->items[i].program, program) == 0) {
            outsiders->items[i].was_met_again = true;
            return;
        }
    }
    *APPEND(outsiders->items, outsiders->count) = (struct outsider){
        .pid = pid, .program = xstrdup(program), .is_static = program_is_static(program)
    };
}

void outsiders_search(struct outsiders *outsiders, const struct record *record, pid_t root)
{
    struct search search = { outsiders, record };

    descendants_visit(root, &(struct thread_visit){ .visit = meet, .context = &search });
}

/* The process that ran exec goes on in the record, since its pages are counted from outside. */
static void rename_predecessor(const struct outsider *outsider, struct record *record)
{
    RECORD_EACH (struct record_process, process, record, record->processes, next) {
        if (process->pid == outsider->pid) {
            if (!process->exited)
                process->program = record_intern(record, outsider->program);
            return;
        }
    }
}

void outsiders_settle(struct outsiders *outsiders, struct record *record)
{
    size_t kept = 0;

    for (size_t i = 0; i < outsiders->count; i++) {
        const struct outsider outsider = outsiders->items[i];

        if ((outsider.is_static || outsider.was_met_again) &&
            !has_joined(record, outsider.pid, outsider.program)) {
            rename_predecessor(&outsider, record);
            outsiders->items[kept++] = outsider;
        } else {
            free(outsider.program);
        }
    }
    outsiders->count = kept;
}

void outsider_warn(const struct outsider *outsider, struct strings *warnings)
{
    strings_printf(warnings, "The job ran %s, which %s, so ompact could not see its calls. %s%s.",
                   outsider->program,
                   outsider->is_static ? "is statically linked" : "did not load ompact's library",
                   outsider->is_static ? "Link it dynamically"
                                       : "Pass LD_PRELOAD and the OMPACT_ variables on to it",
                   guest_is_inside() ? " to get lines" : ", or use `ompact run --vm`");
}

void outsiders_warn(const struct outsiders *outsiders, struct strings *warnings)
{
    AUTO_STRINGS struct strings named = { 0 };

    for (size_t i = 0; i < outsiders->count; i++)
        if (strings_add_new(&named, outsiders->items[i].program))
            outsider_warn(&outsiders->items[i], warnings);
}

void outsiders_free(struct outsiders *outsiders)
{
    for (size_t i = 0; i < outsiders->count; i++)
        free(outsiders->items[i].program);
    free(outsiders->items);
}
