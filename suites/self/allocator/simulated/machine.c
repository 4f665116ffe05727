#include "suites/self/allocator/simulated/machine.h"

#include "allocator/default_allocator.h"
#include "allocator/pool.h"

#include <stdlib.h>
#include <string.h>

__attribute__((visibility("default"))) struct machine simulated_machine = {
    .unavailable = "",
    .skew = 8,
    .allowed_nodes = 0x7,
    .high_bw_nodes = 0x2,
    .large_cap_nodes = 0x4,
    .physical_pages = 1 << 20,
    .policy_of = kernel_policy_of,
    .node_of = kernel_node_of,
    .is_locked = kernel_is_locked,
    .env_value_parse = env_value_parse,
};

int fiu_fail(const char *point)
{
    return simulated_machine.pool_fault && strcmp(point, "pool") == 0;
}

__attribute__((constructor(200))) static void ask_at_start_up(void)
{
    if (getenv(ASK_AT_START_UP) != NULL)
        simulated_machine.default_at_start_up = default_allocator_get();
}
