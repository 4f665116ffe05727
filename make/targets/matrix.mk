# `make matrix` judges every released runtime and writes build/matrix.html.
# RUNTIMES=FOLDER takes ones that are already unpacked; UPDATE=1 rewrites their baselines.

.PHONY: runtimes matrix

runtimes:
	@DEPS='$(DEPS)' make/scripts/runtimes $(BUILD)/runtimes

matrix: all $(if $(RUNTIMES),,runtimes)
	@BUILD='$(BUILD)' make/scripts/matrix '$(or $(RUNTIMES),$(BUILD)/runtimes)' $(BUILD)/matrix
