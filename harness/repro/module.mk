# The parts of generated programs are embedded in the command.

$(call objects,harness/repro/program.c): harness/repro/embedded/helpers.c
