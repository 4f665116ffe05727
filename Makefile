# Each part of the tree describes its own build in a module.mk; make/ holds what they share.

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
MAKEFLAGS += --no-builtin-rules

include make/config.mk

# In `make deps check`, the rest of the goals go to a make that starts once the dependencies are in.
FETCH_GOALS := $(filter deps deps-dev,$(MAKECMDGOALS))
ifneq ($(FETCH_GOALS),)
include make/fetch.mk
else

include make/compile.mk
include $(sort $(wildcard allocator/module.mk harness/*/module.mk suites/*/module.mk \
                          suites/self/*/module.mk fixtures/*/module.mk coverage/module.mk))
include $(sort $(wildcard make/targets/*.mk))

.PHONY: all clean
all: $(PRODUCTS)

# Unpacked dependencies took a download, so they stay.
clean:
	[ ! -d $(BUILD) ] || find $(BUILD) -mindepth 1 -maxdepth 1 ! -name deps -exec rm -rf {} +

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
endif
