# libompact.so: the public library, which is also the shim that `ompact run` preloads.

LIBRARY_SONAME := libompact.so.0

LIBRARY_SOURCES := $(call folders,shared shared/record shim/core shim/attach observe shim/capacity \
                                  shim/tracer shim/view)

$(BUILD)/lib/$(LIBRARY_SONAME): $(call objects,$(LIBRARY_SOURCES)) harness/shim/exports.map
	$(call link,$(SHIM_LDFLAGS) -Xlinker -soname=$(LIBRARY_SONAME))

$(BUILD)/lib/libompact.so: $(BUILD)/lib/$(LIBRARY_SONAME)
	$(Q)ln -sf $(LIBRARY_SONAME) $@

PRODUCTS += $(BUILD)/lib/$(LIBRARY_SONAME) $(BUILD)/lib/libompact.so

OBSERVE_TESTS := $(patsubst suites/self/%.c,$(BUILD)/tests/%,$(wildcard suites/self/observe/*_test.c))
OBSERVE_HELPERS := $(BUILD)/helpers/libgpu-standin.so

$(OBSERVE_TESTS): | $(BUILD)/lib/libompact.so $(OBSERVE_HELPERS)
$(OBSERVE_TESTS): private TEST_LIBS = -L$(BUILD)/lib -L$(BUILD)/helpers -Wl,--no-as-needed -lompact \
    -lgpu-standin -lmemkind -Wl,-rpath,'$$ORIGIN/../../lib:$$ORIGIN/../../helpers'

$(BUILD)/helpers/libgpu-standin.so: $(call objects,suites/self/observe/programs/gpu_standin.c)
	$(call link,-shared -Xlinker -soname=$(@F))

PUBLIC_HEADERS_FLAG := -Iharness/observe/include
$(BUILD)/obj/suites/self/observe/%.o: OUR_CFLAGS += $(PUBLIC_HEADERS_FLAG) -fno-builtin
$(BUILD)/lint/suites/self/observe/% $(BUILD)/lint/fixtures/apps/registration%: \
    LINT_FLAGS += $(PUBLIC_HEADERS_FLAG)
