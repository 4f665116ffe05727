# `make deps` gets what building and `make check` need; `make deps-dev` adds what CI needs.

LATER_GOALS := $(filter-out $(FETCH_GOALS),$(MAKECMDGOALS))

.PHONY: fetch later $(MAKECMDGOALS)

$(FETCH_GOALS): fetch
	@:

$(LATER_GOALS): later
	@:

fetch:
	@CC='$(CC)' make/scripts/deps get build wanted check extra \
	    $(if $(filter deps-dev,$(FETCH_GOALS)),dev)

# This make assumed unpacked packages before there were any; the next one looks for itself.
later: fetch
	@env -u LD_RUN_PATH $(MAKE) --no-print-directory $(LATER_GOALS)
