# The shim for workers, and what launch/ loads along with it. Programs get libompact.so instead.

SHIM_SOURCES := $(call folders,shared shim/core shim/worker)
SHIM_FOLDER := $(BUILD)/lib/ompact

# Wrappers must not be rewritten into calls of each other, nor wait for the loader in mid-call.
$(BUILD)/obj/harness/shim/core/%.o: OUR_CFLAGS += -fno-builtin-malloc -fno-builtin-calloc
SHIM_LDFLAGS := -shared -Wl,-z,defs,-z,now,-z,nodelete,-Bsymbolic-functions \
                -Wl,--version-script=harness/shim/exports.map -ldl

$(SHIM_FOLDER)/shim.so: $(call objects,$(SHIM_SOURCES)) harness/shim/exports.map
	$(call link,$(SHIM_LDFLAGS))

# These have no libc, and so take none of the flags that might need one.
LINK_BARE = $(Q)$(CC) $(OUR_CPPFLAGS) -std=c11 -O1 -fPIC -fno-stack-protector -shared -nostdlib -o $@

$(SHIM_FOLDER)/hide-memkind.so: harness/shim/standin/hide.c
	$(call say,LINK)
	@mkdir -p $(@D)
	$(LINK_BARE) $<

# Placeholders, for the stand-in to depend on by name. launch/ links those names to real files.
STANDIN_NEEDS := $(BUILD)/obj/standin/ompact-shim.so $(BUILD)/obj/standin/ompact-kinds.so

$(STANDIN_NEEDS): harness/shim/standin/empty.c
	@mkdir -p $(@D)
	$(LINK_BARE) $< -Wl,-soname,$(@F)

# No file has memkind's name, so neither ldconfig nor a search path can offer it to others.
STANDINS := $(SHIM_FOLDER)/standin-for-libmemkind.so $(SHIM_FOLDER)/standin-for-libmemkind.so.0

$(STANDINS): harness/shim/standin/empty.c $(STANDIN_NEEDS)
	$(call say,LINK)
	@mkdir -p $(@D)
	$(LINK_BARE) -Wl,--no-as-needed $^ -Wl,-soname,$(@F:standin-for-%=%),-rpath,'$$ORIGIN'

# The stand-in's own kinds, for a machine without memkind.
KINDS_OBJECTS := $(call objects,$(call folders,shim/standin/kinds))
KINDS_LDFLAGS := $(SHIM_LDFLAGS) -lnuma

# gcc searches a folder of LIBRARY_PATH before the system's only if its name is lib.
KINDS_FOR_TESTS := $(BUILD)/helpers/memkind/lib/libmemkind.so

$(SHIM_FOLDER)/standin-kinds.so: $(KINDS_OBJECTS) harness/shim/exports.map
	$(call link,$(KINDS_LDFLAGS))

$(KINDS_FOR_TESTS).0: $(KINDS_OBJECTS) harness/shim/exports.map
	$(call link,$(KINDS_LDFLAGS) -Xlinker -soname=$(@F))

$(KINDS_FOR_TESTS): $(KINDS_FOR_TESTS).0
	$(Q)ln -sf $(<F) $@

$(SHIM_FOLDER)/valgrind.supp: fixtures/valgrind.supp
	$(call say,COPY)
	@mkdir -p $(@D)
	$(Q)cp $< $@

PRODUCTS += $(addprefix $(SHIM_FOLDER)/,shim.so hide-memkind.so standin-kinds.so valgrind.supp) \
            $(STANDINS)

# For tests: runs a program above the shim. It lies as deep as the command, to find the same tree.
$(BUILD)/helpers/under-shim: $(call objects,suites/self/shim/under_shim.c) $(BUILD)/obj/command.a
	$(call link,$(COMMAND_LIBS))

$(BUILD)/tests/shim/ledger_table_test: $(call objects,harness/shim/core/ledger_table.c)
$(BUILD)/tests/shim/modules_test: $(call objects,harness/shim/core/modules.c)
$(BUILD)/tests/shim/%_test: TEST_LIBS := -Wl,--as-needed -lmemkind
$(BUILD)/tests/shim/standin_heap_test: $(KINDS_OBJECTS)
$(BUILD)/tests/shim/standin_heap_test: TEST_LIBS := -lnuma
$(BUILD)/obj/suites/self/shim/%.o: OUR_CFLAGS += -fno-builtin -fno-optimize-sibling-calls

# Built with the command's libraries left out, so that what they load is all that is loaded.
$(BUILD)/helpers/shim-%: $(BUILD)/obj/suites/self/shim/%_helper.o
	$(call link,-ldl $(HELPER_LIBS))

$(BUILD)/helpers/shim-linked: HELPER_LIBS := -lmemkind

TEST_PRODUCTS += $(addprefix $(BUILD)/helpers/,under-shim shim-forbid shim-kinds shim-linked \
                                               shim-opened)
