#include "harness/launch/machine.h"

#include "harness/base/child.h"
#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/base/path.h"
#include "harness/base/status.h"
#include "harness/shared/setting.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char REAL[] = "real", STANDIN[] = "stand-in";

static void read_allowed_nodes(struct machine *machine)
{
    static const char key[] = "Mems_allowed_list:";
    AUTO_TEXT struct text status = { 0 };
    const char *list =
        file_read("/proc/self/status", MIB, &status, NULL) ? strstr(status.bytes, key) : NULL;
    char *end = NULL;

    if (list == NULL)
        return;
    machine->first_node = (unsigned)strtoul(list + strlen(key), &end, 10);
    machine->has_several_nodes = *end == '-' || *end == ',';
}

/* By a routine that the shim leaves alone, in case the name led to a stand-in. */
static void ask_memkind(const char *name, void *answer)
{
    struct machine *machine = answer;
    void *library = dlopen(name, RTLD_LAZY);
    void *unwrapped = library ? dlsym(library, "memkind_get_version") : NULL;
    int (*check)(void) = NULL;
    Dl_info where;

    if (unwrapped == NULL || !dladdr(unwrapped, &where) ||
        realpath(where.dli_fname, machine->memkind) == NULL) {
        machine->memkind[0] = '\0';
        return;
    }
    machine->is_standin = dlsym(library, STANDIN_MARK_SYMBOL) != NULL;
    machine->reads_speeds = dlsym(library, "hwloc_topology_init") != NULL;
    unsetenv("MEMKIND_HBW_NODES");
    unsetenv("MEMKIND_HBW_THRESHOLD");
    *(void **)&check = dlsym(library, "hbw_check_available");
    machine->has_hbw = machine->has_several_nodes && check != NULL && check() == 0;
}

/* In a child, since memkind cannot be unloaded and aborts on a machine that it dislikes. */
static void ask_memkind_apart(const char *name, struct machine *machine)
{
    child_ask(ask_memkind, name, machine, sizeof(*machine));
}

/* The one that MEMKIND_PREFIX named, else the one that our tree carries, else the system's. */
static bool find_real_memkind(struct machine *machine)
{
    AUTO_FREE char *named = path_in_tree("lib/ompact/named-memkind.so");
    AUTO_FREE char *carried = path_in_tree("lib/ompact/vendor/libmemkind.so.0");
    const bool is_carried = access(carried, R_OK) == 0;

    if (access(named, R_OK) == 0) {
        ask_memkind_apart(named, machine);
        if (machine->memkind[0] == '\0')
            complain("the memkind that %s leads to cannot be loaded, and is ignored", named);
    }
    if (machine->memkind[0] == '\0')
        ask_memkind_apart(is_carried ? carried : "libmemkind.so.0", machine);

    /* Ours may need its neighbours, which only a launched process is shown. */
    if (is_carried && machine->memkind[0] == '\0' && realpath(carried, machine->memkind) == NULL)
        machine->memkind[0] = '\0';
    return machine->memkind[0] != '\0' && !machine->is_standin;
}

static void use_standin(struct machine *machine)
{
    AUTO_FREE char *kinds = path_in_tree("lib/ompact/standin-kinds.so");

    if (machine->has_several_nodes)
        ask_memkind_apart(kinds, machine);
    snprintf(machine->memkind, sizeof machine->memkind, "%s", kinds);
    machine->is_standin = machine->reads_speeds = true;
}

const struct machine *machine_survey(void)
{
    static struct machine machine;

    if (machine.memkind[0] != '\0')
        return &machine;

    const char *wanted = getenv(MEMKIND_VARIABLE);
    const bool wants_real = wanted != NULL && strcmp(wanted, REAL) == 0;
    const bool wants_standin = wanted != NULL && strcmp(wanted, STANDIN) == 0;

    if (wanted != NULL && *wanted != '\0' && !wants_real && !wants_standin)
        give_up(EXIT_BAD_INPUT, MEMKIND_VARIABLE " is '%s', and not %s or %s", wanted, REAL,
                STANDIN);
    read_allowed_nodes(&machine);
    if (!wants_standin && find_real_memkind(&machine))
        return &machine;
    if (wants_real)
        give_up(EXIT_BAD_INPUT, MEMKIND_VARIABLE " is %s, but no libmemkind.so.0 can be loaded",
                REAL);
    use_standin(&machine);
    return &machine;
}

const char *machine_memkind_name(void)
{
    return machine_survey()->is_standin ? STANDIN : REAL;
}
