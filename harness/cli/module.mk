# The ompact command. It is also the worker that cases and scenarios run in.

COMMAND_FOLDERS := shared shared/record omp base output rules subject report report/html launch \
                   job runner runner/worker repro case case/* scenario scenario/* program program/* judge \
                   topology guest guest/protocol cli
COMMAND_SOURCES := $(call folders,$(COMMAND_FOLDERS)) $(sort $(wildcard suites/conformance/*.c))
# With its own unwinder, a worker does not load libgcc_s on behalf of a subject.
COMMAND_LIBS := -lcunit -ljansson -ldw -lelf -ldl -lm -lrt -static-libgcc

# Everything but main, for tests to link.
COMMAND_OBJECTS := $(call objects,$(filter-out harness/cli/main.c,$(COMMAND_SOURCES)))

$(BUILD)/bin/ompact: $(COMMAND_OBJECTS) $(call objects,harness/cli/main.c)
	$(call link,$(COMMAND_LIBS))

PRODUCTS += $(BUILD)/bin/ompact
