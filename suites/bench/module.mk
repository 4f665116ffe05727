# `make bench` runs every NAME.c and NAME.sh of this folder, one at a time. BENCHES=PATH... picks.

.PHONY: bench

BENCH_PROGRAMS := $(patsubst suites/%.c,$(BUILD)/%,$(wildcard suites/bench/*.c))
BENCHES ?= $(sort $(wildcard suites/bench/*.c suites/bench/*.sh))

$(BUILD)/bench/%: $(BUILD)/obj/suites/bench/%.o $(BUILD)/obj/command.a
	$(call link,$(COMMAND_LIBS))

# It is its own worker, and nothing but a name refers to these tasks.
$(BUILD)/bench/scenario: $(call objects,harness/job/probe.c harness/scenario/job/jobs.c)

# Built with the tests, so that they cannot rot.
TEST_PRODUCTS += $(BENCH_PROGRAMS)

bench: test-products
	@BUILD='$(BUILD)' CC='$(CC)' DEPS='$(DEPS)' make/scripts/bench \
	    '$(or $(RUNTIMES),$(BUILD)/runtimes)' $(patsubst suites/%.c,$(BUILD)/%,$(BENCHES))

$(BUILD)/lint/suites/bench/programs/%: LINT_FLAGS += -fopenmp
