$(BUILD)/tests/unruly.so: $(call objects,suites/self/runner/unruly.c)
	$(call link,-shared)

TEST_PRODUCTS += $(BUILD)/tests/unruly.so
