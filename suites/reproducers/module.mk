# Programs that go out with a failure whose recorded steps cannot show it. They ship as source.

$(BUILD)/lib/ompact/reproducers/%: suites/reproducers/%
	@mkdir -p $(@D)
	$(Q)cp $< $@

PRODUCTS += $(patsubst suites/%,$(BUILD)/lib/ompact/%,$(wildcard suites/reproducers/*.c))

# Each defines steps(), and goes out between the opening and the main of these helpers.
$(BUILD)/lint/suites/reproducers/%: LINT_FLAGS += -include harness/repro/embedded/helpers.c
