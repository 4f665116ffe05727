# Every suites/self/*/NAME_test.c is a program, linked with whatever it needs of the command.
# A test of other code names that code's objects as more prerequisites, in its own module.mk.

UNIT_TESTS := $(patsubst suites/self/%.c,$(BUILD)/tests/%,$(wildcard suites/self/*/*_test.c))

$(BUILD)/obj/command.a: $(COMMAND_OBJECTS)
	$(call say,AR)
	$(Q)rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/tests/%_test: $(BUILD)/obj/suites/self/%_test.o $(BUILD)/obj/suites/self/unit.o \
                       $(BUILD)/obj/command.a
	$(call link,$(COMMAND_LIBS) $(TEST_LIBS))

TEST_PRODUCTS += $(UNIT_TESTS)
