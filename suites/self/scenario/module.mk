# Built by search_slow.sh with each sanitizer, from no more sources than it needs.

PLAY_ALONE_SOURCES := suites/self/scenario/play_alone.c \
    $(wildcard harness/scenario/model/*.c harness/scenario/stage/*.c) \
    $(addprefix harness/scenario/,scenario.c legality.c tidy.c format/words.c search/author.c \
                                  search/choices.c search/generate.c) \
    $(addprefix harness/subject/,api.c load.c team.c) \
    $(addprefix harness/base/,memory.c number.c status.c text.c)

$(BUILD)/helpers/play-alone: $(call objects,$(PLAY_ALONE_SOURCES))
	$(call link,-ldl)

TEST_PRODUCTS += $(BUILD)/helpers/play-alone
