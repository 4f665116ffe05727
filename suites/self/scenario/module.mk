# Built by search_slow.sh with each sanitizer. The archive keeps out what it does not call.

PLAY_ALONE_SOURCES := $(call folders,shared omp base rules job scenario scenario/format \
                                     scenario/model scenario/generator scenario/job)

$(BUILD)/obj/play-alone.a: $(call objects,$(PLAY_ALONE_SOURCES))
	$(call say,AR)
	$(Q)rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/helpers/play-alone: $(call objects,suites/self/scenario/play_alone.c) \
                             $(BUILD)/obj/play-alone.a
	$(call link,-ldl)

TEST_PRODUCTS += $(BUILD)/helpers/play-alone
