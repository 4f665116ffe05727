# Programs that go out with a failure whose recorded steps cannot show it. They ship as source.

# Each goes out as one file, so the parts that they share take the place of their #include.
REPRODUCER_PARTS := $(wildcard suites/reproducers/*.h)

$(BUILD)/lib/ompact/reproducers/%: suites/reproducers/% $(REPRODUCER_PARTS)
	@mkdir -p $(@D)
	$(Q)sed $(foreach part,$(REPRODUCER_PARTS),-e '/^#include "$(notdir $(part))"/r $(part)') \
	    -e '/^#include "/d' $< >$@

PRODUCTS += $(patsubst suites/%,$(BUILD)/lib/ompact/%,$(wildcard suites/reproducers/*.c))

# Each defines steps(), and goes out between the opening and the main of these helpers.
$(BUILD)/lint/suites/reproducers/%: LINT_FLAGS += -include harness/repro/embedded/helpers.c
