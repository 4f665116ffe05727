# Saying which dependency is missing, and using those that `make deps` unpacked.

$(BUILD)/obj/has-%-packages:
	@CC='$(CC)' CPPFLAGS='$(CPPFLAGS)' make/scripts/deps verify $*
	@mkdir -p $(@D) && touch $@

ifeq ($(SUBJECT),)
check check-slow: $(BUILD)/obj/has-check-packages
endif

# The programs that tests build may name a run path, and then the linker ignores LD_RUN_PATH.
ifneq ($(HAS_UNPACKED),)
check check-slow: export LD_LIBRARY_PATH := $(LD_LIBRARY_PATH:=:)$(LD_RUN_PATH)
endif

# Libraries that are not the system's lie in the tree, and are found from wherever it is moved.
VENDOR := $(BUILD)/lib/ompact/vendor

ifneq ($(shell [ -d '$(DEPS)/vendor' ] && echo yes),)
LINK_EXTRAS += -Wl,--enable-new-dtags \
               -Wl,-rpath,"\$$ORIGIN/$$(realpath -m --relative-to=$(@D) $(VENDOR))"
PRODUCTS += vendor

.PHONY: vendor
vendor:
	@$(call mirror,$(DEPS)/vendor,$(VENDOR))
endif
