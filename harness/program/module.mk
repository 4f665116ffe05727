# The styles of a run's page are embedded in the command.

$(call objects,harness/program/report/html.c): harness/report/html/page.css harness/program/report/page.css
