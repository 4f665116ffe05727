#!/usr/bin/env bash
# The conformance cases are written for readers who do not know the harness.
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"

test_a_sentence_above_each_case_says_what_it_checks() {
    same "$(awk '
        /^CASE\(/ { cases++; if (above !~ /(\. |^ )\*\/$/) print FILENAME ":" FNR }
        { above = $0 }
        END { if (!cases) print "no cases" }' "$ROOT"/suites/conformance/*.c)" ""
}

test_cases_read_tables_and_not_the_number_of_the_row() {
    same "$(grep -n 'row\.number' "$ROOT"/suites/conformance/*)" ""
}

run_tests
