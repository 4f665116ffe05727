#include "harness/shim/core/shim.h"

const bool shim_observes_everything = true;
