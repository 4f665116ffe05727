# `make fuzz-parsers` runs each NAME.c of this folder under libFuzzer, ASan and UBSan.
# PARSERS=NAME... picks, FUZZ_SECONDS is for each, and what it learns stays in the build folder.

.PHONY: fuzz-parsers

PARSERS ?= $(basename $(notdir $(wildcard suites/fuzz/*.c)))
FUZZ_SECONDS ?= 20
FUZZ_CC ?= clang
FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all

# Parsers that the command does not hold.
FUZZ_SOURCES := allocator/env_value.c

$(BUILD)/fuzzers/%: $(BUILD)/obj/suites/fuzz/%.o $(call objects,$(FUZZ_SOURCES)) \
                    $(BUILD)/obj/parsers.a
	$(call link,-fsanitize=fuzzer $(COMMAND_LIBS))

# Cases and commands register themselves, and take most of the time to compile.
$(BUILD)/obj/parsers.a: $(filter-out $(BUILD)/obj/suites/% $(BUILD)/obj/harness/case/% \
                                     $(BUILD)/obj/harness/cli/% $(BUILD)/obj/harness/judge/%,$(COMMAND_OBJECTS))
	$(call say,AR)
	$(Q)rm -f $@ && $(AR) rcs $@ $^

# Compiled with the tests, so that they cannot rot.
TEST_PRODUCTS += $(call objects,$(wildcard suites/fuzz/*.c))

fuzz-parsers:
	@$(MAKE) --no-print-directory CC='$(FUZZ_CC)' CFLAGS='$(FUZZ_CFLAGS)' BUILD='$(FUZZ_BUILD)' \
	    $(addprefix $(FUZZ_BUILD)/fuzzers/,$(PARSERS))
	@suites/fuzz/run '$(FUZZ_BUILD)' $(FUZZ_SECONDS) $(PARSERS)
