# libompact.so: the public library, which is also the shim that `ompact run` preloads.

LIBRARY_SONAME := libompact.so.0

LIBRARY_SOURCES := $(wildcard harness/shim/*.c harness/observe/*.c) \
                   $(filter-out $(addprefix harness/shim/,launch/% standin/% worker/%), \
                                $(wildcard harness/shim/*/*.c))

$(BUILD)/lib/$(LIBRARY_SONAME): $(call objects,$(LIBRARY_SOURCES)) harness/shim/exports.map
	$(call link,$(SHIM_LDFLAGS) -Xlinker -soname=$(LIBRARY_SONAME))

$(BUILD)/lib/libompact.so: $(BUILD)/lib/$(LIBRARY_SONAME)
	$(Q)ln -sf $(LIBRARY_SONAME) $@

PRODUCTS += $(BUILD)/lib/$(LIBRARY_SONAME) $(BUILD)/lib/libompact.so
