# `make fuzz-fixtures` shows what `ompact fuzz` catches by itself, and that it accuses no lawful fixture.

.PHONY: fuzz-fixtures

LAWFUL_SECONDS ?= 60
BROKEN_SECONDS ?= 30

fuzz-fixtures: $(PRODUCTS) fixtures
	@$(LONG_RUN) FIXTURES='$(FIXTURES)' make/scripts/fuzz-fixtures '$(BUILD)' \
	    broken --seconds $(BROKEN_SECONDS) --timeout 2 -- lawful --seconds $(LAWFUL_SECONDS)
