#include "harness/case/compiled/program.h"

#include "harness/base/memory.h"

struct piece *suite_add_piece(struct compiled_suite *suite, struct piece piece)
{
    struct piece *added = *suite->next_piece = xcalloc(1, sizeof piece);

    *added = piece;
    suite->next_piece = &added->next;
    return added;
}

struct compiled_program *suite_add_program(struct compiled_suite *suite,
                                           struct compiled_program program)
{
    struct compiled_program *added = *suite->next_program = xcalloc(1, sizeof program);

    *added = program;
    added->suite = suite;
    suite->next_program = &added->next;
    return added;
}
