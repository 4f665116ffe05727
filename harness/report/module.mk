# The page's styles, script and controls are embedded in the command.

$(call objects,harness/report/html/page.c): $(wildcard $(addprefix harness/report/html/*.,css js html))
