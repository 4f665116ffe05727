# The reference allocator. It links nothing but libc.

REFERENCE_SONAME := libompact-ref.so.0
REFERENCE_SOURCES := $(sort $(wildcard allocator/*.c allocator/entry/*.c))
REFERENCE_OBJECTS := $(call objects,$(REFERENCE_SOURCES))

# Its own calls stay inside it even when a host runtime comes first in the search order,
# and it is never unloaded, since blocks and handles may outlive a dlclose.
REFERENCE_LDFLAGS := -shared -Wl,-soname,$(REFERENCE_SONAME) -Wl,-Bsymbolic-functions \
                     -Wl,-z,nodelete -Wl,--version-script=allocator/exports.map -ldl

$(BUILD)/lib/$(REFERENCE_SONAME): $(REFERENCE_OBJECTS) allocator/exports.map
	$(call link,$(REFERENCE_LDFLAGS))

$(BUILD)/lib/libompact-ref.so: $(BUILD)/lib/$(REFERENCE_SONAME)
	$(Q)ln -sf $(REFERENCE_SONAME) $@

PRODUCTS += $(BUILD)/lib/libompact-ref.so
