# Installing and packing. The build folder has the shape of an installed tree, so this only copies.

.PHONY: install uninstall dist bundle public-files

# They reach the scripts as variables, so that no character in them needs quoting.
PREFIX ?= /usr/local
export PREFIX DESTDIR

PUBLIC_HEADERS := $(wildcard allocator/include/ompact/*.h harness/*/include/ompact/*.h)
DOCS := $(BUILD)/share/doc/ompact

public-files:
	@mkdir -p $(BUILD)/include/ompact $(DOCS)/docs
	@cp -u $(PUBLIC_HEADERS) $(BUILD)/include/ompact
	@cp -u $(wildcard LICENSE README.md) $(DOCS)
	@$(call mirror,docs,$(DOCS)/docs)

$(BUILD)/lib/pkgconfig/%.pc: make/install/%.pc.in make/config.mk
	@mkdir -p $(@D)
	$(Q)sed 's/@VERSION@/$(VERSION)/' $< >$@

$(BUILD)/share/bash-completion/completions/ompact: make/install/completion.bash
	$(Q)install -Dm644 $< $@

$(BUILD)/share/man/man1/ompact.1: $(BUILD)/bin/ompact \
                                  $(addprefix make/install/,write-manual manual.awk ompact.1.in) \
                                  | $(filter vendor,$(PRODUCTS))
	@mkdir -p $(@D)
	$(Q)make/install/write-manual $< $(VERSION) >$@

PRODUCTS += public-files $(addprefix $(BUILD)/,lib/pkgconfig/ompact.pc \
    lib/pkgconfig/ompact-ref.pc share/bash-completion/completions/ompact share/man/man1/ompact.1)

install: all
	$(Q)make/install/tree install $(BUILD)

uninstall:
	$(Q)make/install/tree uninstall

TAR := tar --sort=name --owner=0 --group=0 --numeric-owner --mode=u+w,go=u-w
DIST := ompact-$(VERSION)
BUNDLE = $(DIST)-$(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))

# In a checkout, only what git tracks; in an unpacked tarball, all but the build.
LIST_SOURCES := if [ -e .git ]; then git ls-files -z; else \
                find . -path ./build -prune -o ! -type d -printf '%P\0' | sort -z; fi

dist:
	@mkdir -p $(BUILD)
	$(Q)$(LIST_SOURCES) | $(TAR) --null -T - --transform 's,^,$(DIST)/,S' -czf $(BUILD)/$(DIST).tar.gz
	@echo $(BUILD)/$(DIST).tar.gz

bundle: all
	$(Q)CC='$(CC)' LDFLAGS='$(LDFLAGS)' make/install/bundle $(BUILD) $(BUILD)/$(BUNDLE)
	$(Q)$(TAR) -C $(BUILD) -czf $(BUILD)/$(BUNDLE).tar.gz $(BUNDLE)
	@rm -rf $(BUILD)/$(BUNDLE)
	@echo $(BUILD)/$(BUNDLE).tar.gz
