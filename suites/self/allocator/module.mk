# The allocator's unit tests load it on a simulated machine: see simulated/machine.h.

SIMULATED_OBJECTS := $(call objects,$(addprefix suites/self/allocator/simulated/,heaps.c kernel.c))
SIMULATED_CALLS := malloc calloc free dlopen dlsym syscall madvise mlock munlock sysconf
SIMULATED_LDFLAGS := -shared -Wl,-Bsymbolic-functions $(SIMULATED_CALLS:%=-Wl,--wrap=%) -ldl

$(BUILD)/tests/allocator/libsimulated.so: $(REFERENCE_OBJECTS) $(SIMULATED_OBJECTS)
	$(call link,$(SIMULATED_LDFLAGS))

$(BUILD)/tests/allocator/libhost.so: $(call objects,suites/self/allocator/simulated/host.c)
	$(call link,-shared)

ALLOCATOR_UNIT_TESTS := $(patsubst suites/self/%.c,$(BUILD)/tests/%, \
                                   $(wildcard suites/self/allocator/*_test.c))
$(ALLOCATOR_UNIT_TESTS): $(call objects,suites/self/allocator/fixture.c)

ALLOCATOR_TEST_PRODUCTS := $(ALLOCATOR_UNIT_TESTS) $(BUILD)/tests/allocator/libsimulated.so \
                           $(BUILD)/tests/allocator/libhost.so
TEST_PRODUCTS += $(ALLOCATOR_TEST_PRODUCTS)

$(BUILD)/lint/suites/self/allocator/programs/%: LINT_FLAGS += -fopenmp -Iallocator/include
