# The ompact command. It is also the worker that cases and scenarios run in.

COMMAND_FOLDERS := $(addprefix harness/,base case cli compiled guest program report rules runner \
                                        scenario subject) suites/conformance
COMMAND_SOURCES := $(sort $(shell find $(wildcard $(COMMAND_FOLDERS)) -name '*.c' ! -path '*/init/*')) \
                   $(wildcard harness/shim/record/*.c) $(addprefix harness/shim/capacity/,kernel.c pages.c) \
                   $(wildcard harness/shim/*.c harness/shim/launch/*.c) harness/observe/region_tree.c
COMMAND_LIBS := -lcunit -ljansson -ldw -lelf -ldl -lm

# Everything but main, for tests to link.
COMMAND_OBJECTS := $(call objects,$(filter-out harness/cli/main.c,$(COMMAND_SOURCES)))

$(BUILD)/bin/ompact: $(COMMAND_OBJECTS) $(call objects,harness/cli/main.c)
	$(call link,$(COMMAND_LIBS))

PRODUCTS += $(BUILD)/bin/ompact
