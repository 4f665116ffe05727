# `make coverage` runs the tests in an instrumented build of its own. TESTS=PATH... picks files.

.PHONY: coverage

ifneq ($(COVERAGE),1)
coverage:
	@command -v lcov >/dev/null || { echo "ompact: missing lcov: run 'make deps-dev'" >&2; exit 1; }
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/coverage CC=gcc COVERAGE=1 coverage
else
coverage: test-products
	@find $(BUILD)/counters -type f -exec truncate -s 0 {} +
	@$(MAKE) --no-print-directory check
	@coverage/measure $(BUILD)

# The built-in fork and exec would write and reset the counters, which all processes share.
MEASURED := $(BUILD)/obj/allocator/%.o $(BUILD)/obj/harness/%.o
$(MEASURED): override CFLAGS += -O0 --coverage -fprofile-update=atomic -fdata-sections -fno-builtin

# Tests that run as another user count too.
COUNTER_FILE = $(abspath $(BUILD))/counters/$(@:$(BUILD)/%=%)
COUNTING = $(shell install -Dm666 /dev/null '$(COUNTER_FILE)') \
           -fPIC $(OUR_CPPFLAGS) -DCOUNTER_FILE='"$(COUNTER_FILE)"' -x c coverage/counters.c -x none \
           -Wl,--wrap=__gcov_exit,-T,coverage/counters.ld -lgcov
LINK_EXTRAS += $(if $(filter $(MEASURED) %.a,$^),$(COUNTING))
endif

$(BUILD)/lint/coverage/counters.c.tidy: LINT_FLAGS += -DCOUNTER_FILE='"counters"'
