# `make pictures` redraws the README's pictures. It needs Chromium, and fetches some runtimes.

.PHONY: pictures

pictures: all apps
	@DEPS='$(DEPS)' make/scripts/pictures $(BUILD) docs/pictures
