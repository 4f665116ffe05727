/* The kinds of the memkind underneath, and what the setting makes of each. */
#ifndef HARNESS_SHIM_CORE_KINDS_H
#define HARNESS_SHIM_CORE_KINDS_H

#include "harness/shared/points.h"
#include "harness/shim/standin/include/memkind.h"

enum kind kind_of(memkind_t handle);

/* NULL for KIND_CREATED, and for a kind that this memkind lacks. */
memkind_t kind_handle(enum kind kind);

/* The kind to give that memkind instead of `handle`, which is of `kind`. */
memkind_t kind_serving(enum kind kind, memkind_t handle);

/* Makes `kind` look available, and serves it from `substitute`. Only in a SHIM_STARTER. */
void kind_serve_from(enum kind kind, enum kind substitute);

/* Takes that back for every kind. */
void kinds_serve_themselves(void);

/* Whether the setting shows a machine without this kind. */
bool kind_is_withheld(enum kind kind);

/* Uses the common kinds once, if there is a memkind. */
void kinds_warm_up(void);

#endif
