# shellcheck shell=bash
# shellcheck source=suites/self/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

# judge STATUS SUBJECT [OPTION...]: leaves the results, as one list, in results.json.
judge() {
    local status=$1
    shift
    run "$status" "$OMPACT" check "$@" --output all.json
    jq '.subjects[0].results' all.json >results.json
}

# The rules that failed, each once, on one line.
failed_rules() {
    jq -r 'map(select(.verdict == "fail").rule) | unique | join(" ")' results.json
}

broken() { echo "$BUILD/fixtures/broken/$1.so"; }
lawful() { echo "$BUILD/fixtures/lawful/$1.so"; }
