# The programs are built by the user's compiler, so they are shipped as source.

COMPILED_SOURCES := $(wildcard suites/compiled/*.h suites/compiled/*.inc suites/compiled/*/*)

$(BUILD)/lib/ompact/compiled/%: suites/compiled/%
	@mkdir -p $(@D)
	$(Q)cp $< $@

PRODUCTS += $(patsubst suites/%,$(BUILD)/lib/ompact/%,$(COMPILED_SOURCES))
