#include "harness/shim/core/shim.h"

/* In a worker, the harness's own calls outnumber the subject's. */
const bool shim_observes_everything = false;
