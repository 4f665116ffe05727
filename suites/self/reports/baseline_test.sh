#!/usr/bin/env bash
# What a baseline expects, and how it is written.
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=suites/self/reports/samples.sh
source "$ROOT/suites/self/reports/samples.sh"

# entries FILE: the lines that matter, with single blanks.
entries() { grep -Ev '^(#|version|$)' "$1" | tr -s ' ' | paste -sd'|'; }

# patterns FILE: the same without the reasons.
patterns() { entries <(sed 's/  .*//' "$1"); }

test_a_written_baseline_expects_exactly_those_failures() {
    results r.json "$(mixed libx.so)"
    run 0 "$OMPACT" report r.json --write-baseline b
    has b '^version 1$'
    same "$(entries b)" \
        'all pool/limit@* kind=wrong-result pool.limit: expected NULL; observed a block|alloc/thread@hbw kind=crash alloc.lifetime: SIGSEGV'
    run 0 "$OMPACT" report r.json --baseline b
    has stdout '0 new, 3 known, 0 unexpectedly passed'

    sed 's/"verdict": "pass"/"verdict": "fail"/' r.json >worse.json
    run 1 "$OMPACT" report worse.json --baseline b
    has stdout '^FAIL pool/small@hbw'
    lacks stdout '^FAIL alloc/thread'
    has stdout 'broken +pool.limit \(new\)'

    sed 's/"verdict": "fail"/"verdict": "pass"/2' r.json >better.json
    run 1 "$OMPACT" report better.json --baseline b
    has stdout '^UNEXPECTED PASS pool/limit@no-hbw'
    has stdout 'baseline +pool.limit.*a block \(b:9\)'
}

test_lines_are_as_wide_as_is_exact() {
    one r.json 'a/x@1 pool.limit fail' 'a/y@2 pool.limit fail' \
        'b/x@1 pool.race fail' 'b/y@1 pool.race fail' 'b/x@2 pool.race pass' \
        'c/x@1 pool.reclaim fail' 'c/x@2 pool.reclaim skip' 'c/y@1 pool.reclaim pass' \
        'd/x/f@1 free.null fail' 'd/x/g@2 free.null fail' 'd/y/f@1 free.null fail' \
        'd/y/g@1 free.null fail' 'd/y/f@2 free.null pass' 'd/z@1 free.null pass'
    run 0 "$OMPACT" report r.json --write-baseline b
    same "$(patterns b)" 'all pool.limit|all pool.race@1|c/x@1|all d/x/*'
    has b '^all d/x/\* +also=d/y/\*@1 '
    run 0 "$OMPACT" report r.json --baseline b
    HEADER='"filtered": true' one r.json 'a/x@1 pool.limit fail' 'a/y@2 pool.limit fail'
    run 0 "$OMPACT" report r.json --write-baseline partial
    same "$(patterns partial)" 'all a/x@1'
    has partial ' also=a/y@2 '
}

test_a_glob_or_rule_expects_at_least_one_failure() {
    local pattern
    for pattern in pool.limit 'pool.*' 'pool/*' 'pool.limit@hbw' 'pool.limit@*' 'some *@hbw'; do
        echo "$pattern why" >b
        one r.json 'pool/a@hbw pool.limit fail' 'pool/b@hbw pool.limit pass'
        run 0 "$OMPACT" report r.json --baseline b
        one r.json 'pool/a@hbw pool.limit pass' 'pool/b@hbw pool.limit pass'
        run 1 "$OMPACT" report r.json --baseline b
    done
}

test_a_part_of_a_run_disproves_only_what_it_can() {
    HEADER='"filtered": true' one r.json 'pool/b@hbw pool.limit pass'
    printf '%s\n' 'pool.limit why' 'gone@hbw why' >b
    run 0 "$OMPACT" report r.json --baseline b
    lacks stdout STALE
    echo 'all pool.limit why' >b
    run 1 "$OMPACT" report r.json --baseline b
    echo 'pool/b@hbw why' >b
    run 1 "$OMPACT" report r.json --baseline b
}

test_a_filter_that_keeps_all_of_a_lines_cases_can_disprove_it() {
    printf '%s\n' 'destroy.null why' 'destroy.* why' 'pool.limit why' 'gone why' >b
    run 1 "$OMPACT" check reference --filter destroy.null --baseline b --format json
    holds stdout '.stale == ["b:4: gone matches no case"] and
        all(.subjects[0].results[]; .baseline_reason == "why (b:1)")'
    sed -i 1d b
    run 0 "$OMPACT" check reference --filter destroy.null --baseline b
}

test_a_flaky_case_flips_nothing() {
    printf '%s\n' 'all pool.race' 'flaky pool/race@hbw sometimes' >b
    local verdict
    for verdict in pass fail; do
        one r.json "pool/race@hbw pool.race $verdict" 'pool/other@hbw pool.race fail'
        run 0 "$OMPACT" report r.json --baseline b --write-baseline b
        lacks stdout STALE
        same "$(entries b)" 'all pool.race|flaky pool/race@hbw sometimes'
    done
}

test_stale_lines_are_named_and_a_skip_is_no_pass() {
    one r.json 'a pool.limit pass' 'b pool.race skip'
    printf '%s\n' '# known' 'gone why' 'b why' '[other]' 'also-gone' >b
    run 0 "$OMPACT" report r.json --baseline b
    has stdout '^STALE b:2: gone matches no case$'
    has stdout '^STALE b:3: b matches no case that passed or failed'
    lacks stdout also-gone
    run 0 "$OMPACT" report r.json --baseline b --format json
    has stderr 'stale: b:2'
    holds stdout '.stale | length == 2'
}

test_a_baseline_excuses_no_breakage_of_ours() {
    one r.json 'a pool.limit broken'
    echo 'some * anything' >b
    run 99 "$OMPACT" report r.json --baseline b
}

test_each_subject_has_its_section() {
    results r.json "$(subject 'a [1]*' 'x pool.limit fail')" "$(subject b 'x pool.limit pass')"
    run 0 "$OMPACT" report r.json --write-baseline b
    same "$(patterns b)" '[a\ \[1\]\*]|x'
    run 0 "$OMPACT" report r.json --baseline b
    printf '%s\n' '[/lib/a*] # by path' x >b
    run 0 "$OMPACT" report r.json --baseline b
    printf '%s\n' '[*]' x >b
    run 1 "$OMPACT" report r.json --baseline b
}

test_rewriting_keeps_what_people_wrote() {
    printf '%s\n' '# Ask the runtime team.' '[libx.so]' 'all pool.limit  bug 12' 'mended bug 13' \
        'gone bug 14' 'same bug 15' '' '[other]' 'theirs bug 16' >b
    one r.json 'a pool.limit fail' 'b pool.limit pass' 'mended pool.race pass' \
        'same pool.reclaim fail' 'new pool.oversize fail "observed": "a block"'
    run 0 "$OMPACT" report r.json --write-baseline b
    same "$(entries b)" '[libx.so]|same bug 15|a bug 12|new pool.oversize: a block|[other]|theirs bug 16'
    has b '^# Ask the runtime team'
    has b '^# stale: gone bug 14'
    cp b first
    run 0 "$OMPACT" report r.json --write-baseline b
    cmp first b
}

test_an_interrupted_run_leaves_the_baseline_alone() {
    echo 'a why' >b
    HEADER='"interrupted": true' one r.json 'a pool.limit pass'
    run 1 "$OMPACT" report r.json --write-baseline b
    same "$(<b)" 'a why'
}

test_it_is_read_as_people_save_it() {
    results r.json "$(mixed libx.so)"
    printf '\xef\xbb\xbfVersion 1\r\n\r\n\tALL\tPool/Limit@*\t# one\r\n  alloc.lifetime: two  ' >b
    tail -c +4 b | iconv -f UTF-8 -t UTF-16 >wide
    local file
    for file in b wide; do
        run 0 "$OMPACT" report r.json --baseline "$file" --format json
        holds stdout "[.subjects[0].results[].baseline_reason | values] | unique ==
            [\"one ($file:3)\", \"two ($file:4)\"]"
    done
}

test_a_bad_baseline_is_refused_by_line() {
    one r.json 'a pool.limit pass'
    local line
    for line in 'version 2|needs a newer ompact' 'version one|not a version' 'flaky|has to follow' \
        '[gcc|has to end with' '[]|names no subject' '<<<<<<< HEAD|merge conflict' \
        "$(printf '%05000d' 0)|longer than the limit"; do
        printf '# first\n%s\n' "${line%|*}" >b
        run 2 "$OMPACT" report r.json --baseline b
        has stderr "b:2: .*${line#*|}"
    done
    run 2 "$OMPACT" report r.json --baseline b --output ./b
    has stderr 'would overwrite the baseline'
    run 2 "$OMPACT" report r.json --baseline absent
    has stderr 'cannot read absent'
    run 2 "$OMPACT" report r.json --write-baseline r.json
    holds r.json '.format == 1'
    truncate -s 17M b
    run 2 "$OMPACT" report r.json --baseline b
    has stderr 'limit of 16 MiB'
}

test_a_long_expectation_leaves_room_for_what_was_observed() {
    one r.json "a pool.limit fail \"failure\": \"wrong result\", \"observed\": \"a block\", \
        \"expected\": \"NULL$(printf ' and so on%.0s' {1..30})\""
    run 0 "$OMPACT" report r.json --write-baseline known.txt
    has known.txt 'pool.limit: expected NULL and so on .* \.\.\.; observed a block$'
}

test_a_pattern_that_excuses_everything_has_to_be_meant() {
    one r.json 'a/b@hbw pool.limit fail'
    local line
    for line in '* init.out-of-memory aborts' '********' '** Known **' '*.*' '*/* why' '?*' '*@*' \
        '*_* oops' $'/*\n *\n */'; do
        echo "$line" >b
        run 2 "$OMPACT" report r.json --baseline b
        has stderr 'b:[12]: .* would excuse every failure'
    done
    for line in '*' '* # for now' 'some * why' 'all *' 'flaky ** why' '*limit* why' '*@hbw why'; do
        echo "$line" >b
        run 0 "$OMPACT" report r.json --baseline b
    done
}

test_a_blocked_failure_still_bears_out_its_line() {
    one r.json 'a destroy.null fail "failure": "hang"' 'b fallback.abort pass' \
        'c fallback.abort skip "failure": "hang", "blocked_by": "destroy.null"'
    printf '%s\n' destroy.null fallback.abort >b
    run 0 "$OMPACT" report r.json --baseline b
}

test_a_failure_that_changes_its_kind_is_new() {
    one wrong.json 'a pool.limit fail "failure": "wrong result", "observed": "a block"'
    one crash.json 'a pool.limit fail "failure": "crash", "observed": "SIGSEGV"'
    run 0 "$OMPACT" report wrong.json --write-baseline b
    run 1 "$OMPACT" report crash.json --baseline b
    has stdout 'baseline +it is listed with another kind of failure'
    has stdout '1 new, 0 known, 0 unexpectedly passed'
    echo 'a kind=wrong-result bug 1234' >b
    run 0 "$OMPACT" report crash.json --write-baseline b
    same "$(entries b)" 'a kind=crash pool.limit: SIGSEGV (was: bug 1234)'
    run 1 "$OMPACT" report wrong.json --baseline b

    local line
    for line in 'a why' 'a Kind=Crash,wrong-result why' $'a kind=crash\na kind=wrong-result'; do
        echo "$line" >b
        run 0 "$OMPACT" report wrong.json --baseline b
        run 0 "$OMPACT" report crash.json --baseline b
    done
    echo 'a kind=crush why' >b
    run 2 "$OMPACT" report crash.json --baseline b
    has stderr "b:1: 'crush' is no kind of failure"
}

test_one_line_covers_one_kind() {
    one r.json 'a/x@1 pool.limit fail "failure": "hang"' 'a/x@2 pool.limit fail "failure": "hang"' \
        'a/y@1 pool.limit fail "failure": "leak"'
    run 0 "$OMPACT" report r.json --write-baseline b
    same "$(entries b)" 'all a/x@* kind=hang pool.limit: fails|a/y@1 kind=leak pool.limit: fails'
}

test_each_cause_has_one_line() {
    local null='pool.limit fail "observed": "NULL"' block='pool.limit fail "observed": "a block"'
    one r.json "a/x@1 $null" "a/y@1 $block" "b/x,y@1 $null" "c/x@1 $null" 'd/x@1 pool.limit pass'
    run 0 "$OMPACT" report r.json --write-baseline b
    same "$(entries b)" 'all a/x@1 also=b/x\,y@1,c/x@1 pool.limit: NULL|a/y@1 pool.limit: a block'
    run 0 "$OMPACT" report r.json --baseline b

    sed -i 's/pool.limit: NULL/bug 12/' b
    one r.json "a/x@1 $null" "a/y@1 $block" 'b/x,y@1 pool.limit pass' "c/x@1 $null" "d/x@1 $null"
    run 1 "$OMPACT" report r.json --baseline b
    has stdout '1 new, 3 known, 1 unexpectedly passed'
    run 0 "$OMPACT" report r.json --write-baseline b
    same "$(entries b)" 'a/y@1 pool.limit: a block|all a/x@1 also=c/x@1 bug 12|d/x@1 pool.limit: NULL'

    local line
    for line in 'a also=|have to follow' 'a also=b,,c|have to follow' 'a also=b,*|would excuse'; do
        echo "${line%|*}" >b
        run 2 "$OMPACT" report r.json --baseline b
        has stderr "b:1: .*${line#*|}"
    done
}

# The slow run has read the baseline by the time that it opens its results, which are a pipe.
test_a_run_keeps_what_another_wrote_meanwhile() {
    one slow.json 'a pool.limit fail'
    one quick.json 'b pool.race fail'
    mkfifo pipe.json
    results none.json
    "$OMPACT" report none.json pipe.json --merge --write-baseline b >slow.txt &
    exec 3>pipe.json
    run 0 "$OMPACT" report quick.json --write-baseline b
    cat slow.json >&3
    exec 3>&-
    wait $!
    same "$(patterns b)" 'b|a'
}

test_writers_take_turns() {
    local i
    for i in {1..8}; do
        results "$i.json" "$(subject "s$i" "t/$i@hbw pool.limit fail")"
        echo "[s$i]" >>b
    done
    for i in {1..8}; do
        "$OMPACT" report "$i.json" --write-baseline b >"$i.txt" &
    done
    wait
    same "$(grep -c '^t/' b)" 8
}

run_tests
