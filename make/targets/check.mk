# `make check` is the quick tests; `make check-slow` is the rest. TESTS=PATH... picks files.

.PHONY: check check-slow test-products

test-products: all $(TEST_PRODUCTS)

RUN_TESTS = BUILD='$(BUILD)' CC='$(CC)' suites/self/run

check: test-products
	@$(RUN_TESTS) $(or $(TESTS),$(sort $(wildcard suites/self/*/*_test.sh suites/self/*/*_test.c)))

check-slow: test-products
	@$(RUN_TESTS) $(or $(TESTS),$(sort $(wildcard suites/self/*/*_slow.sh)))
