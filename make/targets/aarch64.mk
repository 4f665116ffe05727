# `make aarch64` cross-compiles into a build folder of its own, against what `make deps-dev` unpacked.

.PHONY: aarch64

SYSROOT := $(DEPS)/aarch64
SYSROOT_LIBRARIES := $(SYSROOT)/usr/lib/aarch64-linux-gnu:$(SYSROOT)/usr/lib

aarch64:
	@[ -d '$(SYSROOT)' ] || { echo "ompact: missing $(SYSROOT): run 'make deps-dev'" >&2; exit 1; }
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/aarch64 DEPS='$(SYSROOT)' AR=aarch64-linux-gnu-ar \
	    CC='aarch64-linux-gnu-gcc --sysroot=$(SYSROOT)' \
	    LDFLAGS='-Wl,-rpath-link,$(SYSROOT_LIBRARIES)' $(or $(GOALS),all)
