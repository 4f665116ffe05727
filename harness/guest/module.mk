# The guest of --vm: its init, and the kernel that `make deps` unpacked. The rest is in the command.

GUEST_INIT_SOURCES := $(call folders,base guest/protocol guest/init)

# Built apart and without the user's flags: it must need libc alone, even beside a sanitizer.
$(BUILD)/lib/ompact/guest-init: $(GUEST_INIT_SOURCES) | $(BUILD)/obj/has-build-packages
$(BUILD)/lib/ompact/guest-init: $(wildcard harness/guest/*/*.h harness/base/*.h harness/shared/*.h)
	$(call say,LINK)
	@mkdir -p $(@D)
	$(Q)$(CC) $(OUR_CPPFLAGS) $(filter-out -pthread,$(OUR_CFLAGS)) \
	    $(filter-out -fsanitize% --coverage,$(CFLAGS) $(LDFLAGS)) -o $@ $(GUEST_INIT_SOURCES)

PRODUCTS += $(BUILD)/lib/ompact/guest-init

ifneq ($(shell [ -d '$(DEPS)/kernel' ] && echo yes),)
.PHONY: guest-kernel
guest-kernel:
	@$(call mirror,$(DEPS)/kernel,$(BUILD)/lib/ompact/kernel)

PRODUCTS += guest-kernel
endif

# For the tests: runs any command in a guest.
$(BUILD)/tests/in-guest: $(call objects,suites/self/guest/in_guest.c) $(BUILD)/obj/command.a
	$(call link,$(COMMAND_LIBS))

$(BUILD)/tests/exhaust: $(call objects,suites/self/guest/exhaust.c)
	$(call link,-lmemkind -lnuma -ldl)

TEST_PRODUCTS += $(BUILD)/tests/in-guest $(BUILD)/tests/exhaust
