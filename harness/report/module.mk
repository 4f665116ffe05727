# The page's style, script and controls are embedded in the command.

$(call objects,harness/report/html/page.c): $(addprefix harness/report/html/,page.css page.js controls.html)
