#include "harness/program/view/view.h"

#include "harness/base/child.h"
#include "harness/base/environment.h"
#include "harness/base/memory.h"
#include "harness/launch/machine.h"
#include "harness/program/view/folder.h"
#include "harness/shared/view.h"

/* libnuma sizes its masks by this line, and the distributions' kernels make it this long. */
enum { NODE_MASK_BITS = 1024 };

static void write_status(const struct folder *view, const struct shape *shape)
{
    const struct processor_set nodes = nodes_as_set(nodes_with_memory(shape));
    AUTO_FREE char *mask = list_as_mask(&nodes, NODE_MASK_BITS);
    AUTO_FREE char *list = list_of_processors(&nodes);

    folder_write(view, VIEW_STATUS, "Mems_allowed:\t%s\nMems_allowed_list:\t%s\n", mask, list);
}

static void set_unless_set(struct strings *environment, const char *name, const char *value)
{
    if (environment_get(environment, name) == NULL)
        environment_set(environment, name, value);
}

static void announce_processors(struct strings *environment, const struct shape *shape)
{
    const struct processor_set all = nodes_processors(shape);
    const unsigned count = processors_count(&all);
    AUTO_FREE char *counts = format_string("%u %u", count, processors_span(&all));

    environment_set(environment, VIEW_PROCESSORS_VARIABLE, counts);
    /* hwloc would ask the real processors for their topology, and mix that in. */
    set_unless_set(environment, "HWLOC_COMPONENTS", "-x86");
    /* Threads that believe that they have a processor each would spin while they wait. */
    if (count > usable_processors(count))
        set_unless_set(environment, "OMP_WAIT_POLICY", "passive");
}

static void name_nodes(struct strings *environment, const char *variable, node_mask nodes)
{
    AUTO_FREE char *list = list_of_nodes(nodes);

    if (nodes != 0)
        set_unless_set(environment, variable, list);
}

/* Slow nodes without processors. A described machine has what it has; others get the first node. */
static node_mask large_capacity_nodes(const struct run_plan *plan)
{
    const struct shape *shape = &plan->shape;
    const node_mask ordinary = nodes_with_memory(shape) & ~shape->hbw;
    const node_mask apart = ordinary & ~nodes_with_processors(shape);

    return apart != 0 || plan->choice.file != NULL ? apart : ordinary & -ordinary;
}

/* It goes by speeds, and finds nothing unless all processors have HBW of their own. */
static bool memkind_finds_hbw(const struct shape *shape)
{
    node_mask served = 0;

    EACH_NODE (node, shape->hbw)
        served |= node_initiators(shape, node);
    return machine_survey()->reads_speeds && served == nodes_with_processors(shape);
}

static bool write_view(const struct run_plan *plan, const char *scratch,
                       struct strings *environment, char **error)
{
    const struct shape *shape = &plan->shape;
    AUTO_FREE char *cause = NULL;
    AUTO_FOLDER struct folder parent = { xstrdup(scratch), &cause };
    AUTO_FOLDER struct folder view = folder_make(&parent, "view");

    environment_set(environment, VIEW_VARIABLE, view.path);
    write_status(&view, shape);
    view_write_nodes(&view, shape);
    if (shape->invents_processors) {
        view_write_processors(&view, shape, &plan->seats);
        announce_processors(environment, shape);
    }
    return cause == NULL || refuse(error, "%s; make room there, or set TMPDIR", cause);
}

bool view_make(const struct run_plan *plan, const char *scratch, struct strings *environment,
               char **error)
{
    const struct shape *shape = &plan->shape;
    const bool is_emulated = !plan->run.is_real && (shape->hbw != 0 || shape->invents_processors);

    environment_remove(environment, VIEW_VARIABLE "*");
    if (is_emulated)
        choice_drop_foreign_lists(environment, shape);
    /* The list spares memkind a search, but with several nodes it changes what kinds choose. */
    if (is_emulated && (plan->choice.file == NULL || !memkind_finds_hbw(shape)))
        name_nodes(environment, "MEMKIND_HBW_NODES", shape->hbw);
    if (plan->setting == SETTING_HBW)
        name_nodes(environment, "MEMKIND_DAX_KMEM_NODES", large_capacity_nodes(plan));
    return !is_emulated || write_view(plan, scratch, environment, error);
}
