#!/usr/bin/env bash
# What the docs point to exists.
# shellcheck disable=SC2016 # The backquotes are Markdown's.
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"

PAGES=("$ROOT/README.md" "$ROOT"/docs/*.md)

test_links_lead_somewhere_and_the_readme_lists_every_page() {
    local page target
    for page in "${PAGES[@]}"; do
        while read -r target; do
            [[ -e $(dirname "$page")/$target ]] || fail "$page links to $target"
        done < <(grep -oP '\]\(\K[^):#]+(?=[)#])' "$page")
        [[ $page == */README.md ]] || has "$ROOT/README.md" "\(docs/${page##*/}\)"
    done
}

test_make_targets_exist() {
    local target
    cat "$ROOT"/make/*.mk "$ROOT"/make/targets/*.mk "$ROOT/Makefile" >rules
    find "$ROOT"/{allocator,coverage,fixtures,harness,suites} -name module.mk -exec cat {} + >>rules
    while read -r target; do
        has rules "^(\.PHONY:|FETCH_GOALS) (.* )?$target([ ,]|$)"
    done < <(grep -ohP '(`|^ *(\$ )?)make \K[a-z][-a-z0-9]*(?=[` ]|$)' "${PAGES[@]}" | sort -u)
}

test_findings_name_real_cases_and_scenarios() {
    local name count=0
    "$OMPACT" check --list >cases
    while read -r name; do
        has cases "^$name"
        count=$((count + 1))
    done < <(grep -oP '\| `\K[a-z]+/[a-z0-9_]+(?=` \|$)' "$ROOT/docs/findings.md")
    ((count > 0))
    while read -r name; do
        [[ -f $ROOT/fixtures/scenarios/$name.scenario ]] || fail "there is no scenario $name"
    done < <(grep -oP '† `\K[-a-z]+' "$ROOT/docs/findings.md")
}

run_tests
