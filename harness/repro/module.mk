# The parts of generated programs are embedded in the command.

$(call objects,harness/repro/program.c): $(wildcard harness/repro/embedded/*.c)
