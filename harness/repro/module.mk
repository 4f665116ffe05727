# The parts of generated programs are embedded in the command.

$(call objects,harness/repro/helpers.c): harness/repro/embedded/helpers.c
