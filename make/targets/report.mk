# `make report` judges the reference and the machine's runtimes. Status 1 only says that one of them
# failed a rule, which is a result and no error.

.PHONY: report
report: all
	@$(BUILD)/bin/ompact check --brief --output $(BUILD)/report.json \
	    --output $(BUILD)/report.html || [ $$? = 1 ]
	@echo 'The details are in $(BUILD)/report.html and $(BUILD)/report.json.'
