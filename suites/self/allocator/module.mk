# The allocator's unit tests load it on a simulated machine: see simulated/machine.h.

SIMULATED_OBJECTS := $(call objects,$(addprefix suites/self/allocator/simulated/,\
                                                files.c heaps.c kernel.c locks.c machine.c))
SIMULATED_CALLS := malloc calloc free dlopen dlsym syscall madvise mlock munlock sysconf open \
                   pthread_mutex_lock pthread_mutex_unlock
SIMULATED_LDFLAGS := -shared -Wl,-Bsymbolic-functions $(SIMULATED_CALLS:%=-Wl,--wrap=%) -ldl

$(BUILD)/tests/allocator/libsimulated.so: $(REFERENCE_OBJECTS) $(SIMULATED_OBJECTS)
	$(call link,$(SIMULATED_LDFLAGS))

$(BUILD)/tests/allocator/libhost.so: $(call objects,suites/self/allocator/simulated/host.c)
	$(call link,-shared)

ALLOCATOR_UNIT_TESTS := $(patsubst suites/self/%.c,$(BUILD)/tests/%, \
                                   $(wildcard suites/self/allocator/*_test.c))

# They need nothing of the harness, so a build under a sanitizer is quick.
$(ALLOCATOR_UNIT_TESTS): $(BUILD)/tests/%: \
        $(call objects,suites/self/%.c suites/self/unit.c suites/self/allocator/fixture.c)
	$(call link,-lcunit -ldl)

.PHONY: allocator-test-products
allocator-test-products: $(ALLOCATOR_UNIT_TESTS) $(BUILD)/tests/allocator/libsimulated.so \
                         $(BUILD)/tests/allocator/libhost.so
TEST_PRODUCTS += allocator-test-products

$(BUILD)/lint/suites/self/allocator/programs/%: LINT_FLAGS += -fopenmp -Iallocator/include
