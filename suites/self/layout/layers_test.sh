#!/usr/bin/env bash
# Dependencies between folders point one way, as docs/architecture.md draws them.
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"

# A folder may include from itself and from those before it.
LAYERS=(base subject rules report guest shim observe shim/record shim/capacity shim/tap runner case
    compiled scenario program cli)

# layer_of PATH: the place in LAYERS of the deepest folder that holds it, in $layer.
layer_of() {
    local index
    layer=
    for index in "${!LAYERS[@]}"; do
        [[ $1 != "harness/${LAYERS[index]}/"* ]] || layer=$index
    done
    [[ -n $layer ]] || fail "$1 is in no layer"
}

# Prints "FILE HEADER" for each include of a project header below those folders.
includes() {
    (cd "$ROOT" && grep -rE '^#include "[a-z]+/' "$@") | sed -E 's/:#include "([^"]*)".*/ \1/'
}

test_the_harness_is_layered() {
    local file header own count=0
    while read -r file header; do
        [[ $header != suites/rules.def ]] || continue
        layer_of "$file" && own=$layer
        layer_of "$header"
        ((layer <= own)) || fail "$file includes $header, which lies above it"
        count=$((count + 1))
    done < <(includes harness)
    ((count > 0))
}

test_the_reference_and_the_fixtures_stand_alone() {
    same "$(includes allocator | cut -d ' ' -f 2 | cut -d / -f 1 | sort -u)" allocator
    same "$(includes fixtures | cut -d ' ' -f 2 | cut -d / -f 1 | sort -u)" fixtures
}

test_cases_see_only_the_case_api() {
    same "$(includes suites/conformance | cut -d ' ' -f 2 | grep -v '^suites/conformance/' | sort -u)" \
        harness/case/case.h
}

run_tests
