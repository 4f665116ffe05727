# `make check` is the quick tests; `make check-slow` is the rest. TESTS=PATH... picks files.
# `make check SUBJECT=path [BASELINE=file]` judges only that runtime, and writes JUNIT.

.PHONY: check check-slow test-products

test-products: all $(TEST_PRODUCTS)

RUN_TESTS = BUILD='$(BUILD)' CC='$(CC)' suites/self/run

JUNIT ?= $(BUILD)/junit.xml

ifneq ($(SUBJECT),)
# Through the environment, any path stays one word.
check: export SUBJECT := $(SUBJECT)
check: export BASELINE := $(BASELINE)
check: all
	@$(BUILD)/bin/ompact check $${BASELINE:+--baseline "$$BASELINE"} --output '$(JUNIT)' -- "$$SUBJECT"
else
check: test-products
	@$(RUN_TESTS) $(or $(TESTS),$(sort $(wildcard suites/self/*/*_test.sh suites/self/*/*_test.c)))
endif

check-slow: test-products
	@$(RUN_TESTS) $(or $(TESTS),$(sort $(wildcard suites/self/*/*_slow.sh)))
