#include "harness/topology/choice.h"

#include "harness/base/environment.h"
#include "harness/base/memory.h"

static bool name_hbw(const struct machine_choice *choice, struct shape *shape, char **error)
{
    const node_mask with_memory = nodes_with_memory(shape);
    AUTO_FREE char *candidates = list_of_nodes(with_memory);
    AUTO_FREE char *cause = NULL;
    struct processor_set named = { 0 };

    if (choice->hbw_nodes == NULL)
        return shape->hbw != 0 || choice->hbw == 0 ||
               refuse(error,
                      "%s has no node with memory but without processors: say with --hbw-nodes "
                      "which of its nodes (%s) are HBW",
                      choice->file, candidates);
    if (!list_parse(choice->hbw_nodes, NODES_MAX, &named, &cause))
        return refuse(error, "--hbw-nodes: %s", cause);
    shape->hbw = named.words[0];
    return (shape->hbw != 0 && (shape->hbw & ~with_memory) == 0) ||
           refuse(error, "--hbw-nodes: '%s' is not among the nodes with memory of %s, which are %s",
                  choice->hbw_nodes, choice->file, candidates);
}

/* A node with processors stays, as an ordinary one. */
static bool take_hbw_out(const char *file, struct shape *shape, char **error)
{
    shape->nodes &= ~shape->hbw | nodes_with_processors(shape);
    shape->hbw = 0;
    return nodes_with_memory(shape) != 0 || refuse(error, "%s has no memory but its HBW", file);
}

bool choice_describe(const struct machine_choice *choice, struct description *description,
                     char **error)
{
    struct shape *shape = &description->shape;

    if (choice->file == NULL) {
        *description = (struct description){ .shape = nodes_of_this_machine() };
        return choice->hbw == 0 || nodes_add_hbw(shape, choice->hbw) ||
               refuse(error, "this machine has too many nodes to add one: give --machine");
    }
    if (!description_read(choice->file, description, error) || !name_hbw(choice, shape, error))
        return false;
    if (choice->hbw == 0)
        return take_hbw_out(choice->file, shape, error);
    if (choice->hbw != HBW_NOT_CHOSEN)
        nodes_resize_hbw(shape, choice->hbw);
    return true;
}

static void drop_unless_among(struct strings *environment, const char *variable, node_mask nodes)
{
    const char *list = environment_get(environment, variable);
    struct processor_set named = { 0 };

    if (list != NULL && (!list_parse(list, NODES_MAX, &named, NULL) || named.words[0] == 0 ||
                         (named.words[0] & ~nodes) != 0))
        environment_remove(environment, variable);
}

/* Laptops often have MEMKIND_HBW_NODES=0 to get memkind going, and that would lift the limit. */
void choice_drop_foreign_lists(struct strings *environment, const struct shape *shape)
{
    drop_unless_among(environment, "MEMKIND_HBW_NODES", shape->hbw);
    drop_unless_among(environment, "MEMKIND_DAX_KMEM_NODES", nodes_with_memory(shape));
}
