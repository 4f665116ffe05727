# `make mutation` lists the changes to allocator/ that no test notices. MUTATION=--help for options.

.PHONY: mutation

mutation: $(PRODUCTS) allocator-test-products $(BUILD)/helpers/under-shim
	@BUILD='$(BUILD)' CC='$(CC)' CCACHE_DISABLE=1 \
	 COMPILE_FLAGS='-std=c11 -fPIC -fvisibility=hidden -I. -D_GNU_SOURCE $(CPPFLAGS)' \
	 $(foreach name,REFERENCE_SOURCES REFERENCE_SONAME REFERENCE_LDFLAGS SIMULATED_OBJECTS \
	                SIMULATED_LDFLAGS,$(name)='$($(name))') \
	 python3 -B coverage/mutation/main.py $(MUTATION)
