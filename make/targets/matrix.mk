# `make matrix` judges every released runtime and compiler, and writes build/matrix.html.
# RUNTIMES=FOLDER takes ones that are already unpacked, and then only the compilers of
# COMPILERS=FOLDER; UPDATE=1 rewrites their baselines.

.PHONY: runtimes compilers matrix

runtimes compilers:
	@DEPS='$(DEPS)' make/scripts/$@ $(BUILD)/$@

matrix: all $(if $(RUNTIMES),,runtimes $(if $(COMPILERS),,compilers))
	@BUILD='$(BUILD)' make/scripts/matrix '$(or $(RUNTIMES),$(BUILD)/runtimes)' $(BUILD)/matrix \
	    '$(or $(COMPILERS),$(if $(RUNTIMES),,$(BUILD)/compilers))'
