# The styles of a run's page are embedded in the command.

$(call objects,harness/program/profile/html.c): harness/report/html/page.css harness/program/profile/page.css
