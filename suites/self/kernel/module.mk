# `make agreement` holds the model of the kernel to a real one. docs/capacity.md has the method.

$(BUILD)/tests/generated: $(call objects,$(wildcard suites/self/kernel/generated/*.c))
	$(call link,)

$(BUILD)/tests/compare: $(call objects,suites/self/kernel/compare.c) $(BUILD)/obj/command.a
	$(call link,$(COMMAND_LIBS))

$(BUILD)/tests/habits: $(call objects,suites/self/kernel/habits.c)
	$(call link,-lnuma)

TEST_PRODUCTS += $(addprefix $(BUILD)/tests/,generated compare habits)

FIRST_SEED ?= 1
PROGRAM_COUNT ?= 1000

.PHONY: agreement
agreement: all $(addprefix $(BUILD)/tests/,generated compare in-guest)
	@BUILD='$(BUILD)' suites/self/kernel/agreement $(FIRST_SEED) $(PROGRAM_COUNT)
