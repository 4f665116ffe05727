# ompact builds without memkind, and looks for it when it runs. Only the tests' programs link it.
# MEMKIND_PREFIX=FOLDER names an installation, and is remembered until `make clean`.

PREFIX_NOTE := $(BUILD)/obj/memkind-prefix
MEMKIND_PREFIX ?= $(shell cat $(PREFIX_NOTE) 2>/dev/null)
NAMED_MEMKIND := $(BUILD)/lib/ompact/named-memkind.so

ifneq ($(MEMKIND_PREFIX),)
MEMKIND_ROOT := $(abspath $(wildcard $(MEMKIND_PREFIX)))
PREFIX_LIBRARIES := $(patsubst %/libmemkind.so.0,%,$(firstword $(if $(MEMKIND_ROOT),$(wildcard \
    $(patsubst %,$(MEMKIND_ROOT)/%/libmemkind.so.0,lib64 lib lib/$(MULTIARCH))))))
MEMKIND_LIBRARIES := $(PREFIX_LIBRARIES)
MEMKIND_HEADERS := $(MEMKIND_ROOT)/include

.PHONY: named-memkind
named-memkind:
	@[ -n '$(PREFIX_LIBRARIES)' ] || { echo "ompact: there is no lib/libmemkind.so.0 in" \
	    "MEMKIND_PREFIX ($(MEMKIND_PREFIX)), or its path has a space" >&2; exit 1; }
	@mkdir -p $(dir $(NAMED_MEMKIND) $(PREFIX_NOTE))
	@ln -sf '$(PREFIX_LIBRARIES)/libmemkind.so.0' $(NAMED_MEMKIND)
	@echo '$(MEMKIND_ROOT)' >$(PREFIX_NOTE)

PRODUCTS += named-memkind
endif

# The tests need the routines of 1.13 and later. A make within a test inherits our own header.
MEMKIND_PROBE := '\#include <memkind.h>' '\#ifndef HARNESS_SHIM_STANDIN_INCLUDE_MEMKIND_H' \
    'int main(void) { return memkind_get_capacity(0) + memkind_create_fixed(0, 0, 0); }' '\#endif'
TESTS_HAVE_MEMKIND := $(if $(filter stand-in,$(OMPACT_MEMKIND)),,$(shell \
    printf '%s\n' $(MEMKIND_PROBE) | $(CC) $(CPPFLAGS) $(LDFLAGS) \
        $(if $(MEMKIND_LIBRARIES),-I$(MEMKIND_HEADERS) -L$(MEMKIND_LIBRARIES)) \
        $(if $(HAS_UNPACKED),-I'$(UNPACKED)/include' -L'$(UNPACKED)/lib/$(MULTIARCH)') \
        -x c - -o /dev/null -Wl,--allow-shlib-undefined -lmemkind 2>/dev/null && echo yes))

# Otherwise they get the stand-in's kinds under memkind's name, which is never installed.
ifeq ($(TESTS_HAVE_MEMKIND),)
MEMKIND_HEADERS := $(CURDIR)/harness/shim/standin/include
MEMKIND_LIBRARIES := $(abspath $(dir $(KINDS_FOR_TESTS)))
$(TEST_PRODUCTS) $(MEMKIND_APPS) $(MPI_APPS): | $(KINDS_FOR_TESTS)
endif

ifneq ($(MEMKIND_LIBRARIES),)
MEMKIND_USERS := test-products apps lint check check-slow bench
$(MEMKIND_USERS): OUR_LDFLAGS += -L'$(MEMKIND_LIBRARIES)'
$(MEMKIND_USERS): export C_INCLUDE_PATH := $(MEMKIND_HEADERS)$(if $(C_INCLUDE_PATH),:$(C_INCLUDE_PATH))
$(MEMKIND_USERS): export CPLUS_INCLUDE_PATH := $(MEMKIND_HEADERS)$(if $(CPLUS_INCLUDE_PATH),:$(CPLUS_INCLUDE_PATH))
$(MEMKIND_USERS): export LIBRARY_PATH := $(MEMKIND_LIBRARIES)$(if $(LIBRARY_PATH),:$(LIBRARY_PATH))

ifeq ($(SUBJECT),)
TEST_LIBRARIES := $(MEMKIND_LIBRARIES)$(if $(LD_LIBRARY_PATH),:$(LD_LIBRARY_PATH))
check check-slow bench: export LD_LIBRARY_PATH := $(TEST_LIBRARIES)$(if $(HAS_UNPACKED),:$(LD_RUN_PATH))
endif
endif
