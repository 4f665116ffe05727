# `make lint` checks what changed since it last passed, and `make format` mends the layout.
# FILES='FILE-OR-FOLDER...' narrows both. A module whose sources need more flags adds them:
#   $(BUILD)/lint/FOLDER/%: LINT_FLAGS += -DNAME
# and one that generates a header adds it to GENERATED_HEADERS.

.PHONY: lint format

ifneq ($(filter lint format,$(MAKECMDGOALS)),)
LINTED := $(or $(FILES),$(wildcard .ci allocator coverage fixtures harness make suites))
LINTED_C := $(shell find $(LINTED) -name '*.[ch]' -o -name '*.[ch]pp')
LINTED_SHELL := $(sort $(shell find $(LINTED) -name '*.sh' -o -name '*.bash'; \
                               grep -rlIE '^#!.*[/ ](ba)?sh$$' $(LINTED) | grep -v '\.[^/]*$$'))
endif

LINT_STAMPS := $(patsubst %,$(BUILD)/lint/%.formatted,$(LINTED_C)) \
               $(patsubst %,$(BUILD)/lint/%.checked,$(LINTED_SHELL)) \
               $(patsubst %,$(BUILD)/lint/%.tidy,$(filter %.c,$(LINTED_C)))

lint: $(LINT_STAMPS)

format:
	$(Q)clang-format -i $(LINTED_C)

$(BUILD)/lint/%.formatted: % .clang-format
	$(Q)clang-format --dry-run --Werror $<
	@mkdir -p $(@D) && touch $@

$(BUILD)/lint/%.checked: %
	$(Q)shellcheck --format=gcc $<
	@mkdir -p $(@D) && touch $@

TIDY_FLAGS = -std=c11 $(OUR_CPPFLAGS) $(CPPFLAGS) $(LINT_FLAGS)

# Even when quiet, clang-tidy counts aloud what it ignored, so its output is kept for failures.
$(BUILD)/lint/%.tidy: % .clang-tidy | $(GENERATED_HEADERS)
	@mkdir -p $(@D)
	@$(CC) $(TIDY_FLAGS) -MM -MG -MP -MT $@ -MF $@.d $<
	$(Q)clang-tidy --quiet $< -- $(TIDY_FLAGS) >$@ 2>&1 || { cat $@; exit 1; }

-include $(wildcard $(LINT_STAMPS:=.d))
