# Compiling and linking. V=1 shows whole commands.

ifeq ($(V),1)
say = @:
else
say = @printf '  %-5s %s\n' '$(1)' '$@'
Q := @
endif

# $(call objects,SOURCES)
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

# $(call folders,NAMES) is every source in those folders of harness/, but not in their subfolders.
folders = $(sort $(wildcard $(patsubst %,harness/%/*.c,$(1))))

COMPILE = $(Q)$(CC) $(OUR_CPPFLAGS) $(CPPFLAGS) $(OUR_CFLAGS) $(CFLAGS)

$(BUILD)/obj/%.o: %.c | $(BUILD)/obj/has-build-packages
	$(call say,CC)
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

# $(call link,FLAGS AND LIBRARIES) is a whole recipe: it links the target's objects and archives.
define link
$(call say,LINK)
@mkdir -p $(@D)
$(Q)$(CC) $(CFLAGS) $(OUR_LDFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(1) \
    $(LINK_EXTRAS)
endef

# $(call mirror,FROM,TO) is a command: it copies those files of a folder that are newer.
mirror = mkdir -p $(2) && cp -RPu --remove-destination '$(1)'/* $(2)
