# Settings. CC, CFLAGS, CPPFLAGS and LDFLAGS belong to the user; ours are added beside them.

VERSION := 0.1.0

BUILD ?= build
export DEPS ?= $(CURDIR)/build/deps
CFLAGS ?= -O2 -g

# Valgrind 3.19 gives up on the DWARF 5 that clang writes by default.
OUR_CFLAGS := -std=c11 -pthread -fPIC -fvisibility=hidden -gdwarf-4 -ffile-prefix-map="$(CURDIR)"=. \
              -Wall -Wextra
OUR_CPPFLAGS := -I. -D_GNU_SOURCE -DOMPACT_VERSION='"$(VERSION)"'
OUR_LDFLAGS := -pthread

STRICT_WARNINGS := -Werror -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
                   -Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wwrite-strings
ifeq ($(STRICT),1)
OUR_CFLAGS += $(STRICT_WARNINGS)
endif

# Where `make deps` had to unpack packages, the environment leads our compilers and the tests' there.
UNPACKED := $(DEPS)/root/usr
MULTIARCH := $(shell uname -m)-linux-gnu
UNPACKED_HEADERS := $(UNPACKED)/include:$(UNPACKED)/include/$(MULTIARCH)
UNPACKED_LIBRARIES := $(UNPACKED)/lib/$(MULTIARCH):$(UNPACKED)/lib
HAS_UNPACKED := $(shell [ -d '$(UNPACKED)' ] && echo yes)
ifneq ($(HAS_UNPACKED)$(filter deps deps-dev,$(MAKECMDGOALS)),)
export PATH := $(DEPS)/bin:$(PATH)
export C_INCLUDE_PATH := $(UNPACKED_HEADERS)$(if $(C_INCLUDE_PATH),:$(C_INCLUDE_PATH))
export CPLUS_INCLUDE_PATH := $(UNPACKED_HEADERS)$(if $(CPLUS_INCLUDE_PATH),:$(CPLUS_INCLUDE_PATH))
export LIBRARY_PATH := $(UNPACKED_LIBRARIES)$(if $(LIBRARY_PATH),:$(LIBRARY_PATH))
export LD_RUN_PATH := $(DEPS)/vendor:$(UNPACKED_LIBRARIES)
endif

# GLIBC_SYSROOT=FOLDER builds against that glibc, and takes every other library from this machine.
ifneq ($(GLIBC_SYSROOT),)
override CC += --sysroot=$(GLIBC_SYSROOT) -B$(GLIBC_SYSROOT)/usr/lib64 -B/lib/$(MULTIARCH) \
               -idirafter /usr/include -idirafter /usr/include/$(MULTIARCH)
OUR_LDFLAGS += -Wl,--allow-shlib-undefined
endif

# What `make` builds, and what the tests need besides. Modules append to both.
PRODUCTS :=
TEST_PRODUCTS :=
