#!/usr/bin/env bash
# Which failures have one cause, and the list of causes.
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=suites/self/reports/samples.sh
source "$ROOT/suites/self/reports/samples.sh"

# wrong CASE EXPECTED OBSERVED [MORE JSON]
wrong() {
    printf '%s pool.limit fail "failure": "wrong result", "expected": "%s", "observed": "%s"%s' \
        "$1" "$2" "$3" "${4:+, $4}"
}

# crash CASE ENDING OUTPUT FRAME...
crash() {
    printf '%s pool.limit fail "failure": "crash", "observed": "the process %s in %s()", ' "$1" "$2" "$1"
    printf '"output": "%s", "stack": %s' "$3" "$(jq -cn '$ARGS.positional' --args "${@:4}")"
}

# groups RESULT...: the cases of each cause, as "a b|c".
groups() {
    one r.json "$@"
    run 1 "$OMPACT" report r.json -o out.json
    jq -r '.subjects[0].results | group_by(.cause) | map(map(.case) | join(" ")) | sort | join("|")' out.json
}

test_wrong_results_differ_by_symptom_and_predefined_allocator() {
    same "$(groups "$(wrong a 'omp_alloc(8, a[0]) returns a block' NULL)" \
        "$(wrong b 'omp_calloc(1, 9, omp_default_mem_alloc) ends' 'it returned NULL (in 2 of 5 runs)')" \
        "$(wrong c 'omp_alloc(8, omp_high_bw_mem_alloc) returns a block' NULL)" \
        "$(wrong d 'omp_alloc(8, a[0]) returns NULL' 'a block')" \
        "$(wrong e kept 'byte 992 of b[2] has changed')" "$(wrong f kept 'byte 0 of b[11] has changed')")" \
        'a b|c|d|e f'
}

test_crashes_differ_by_place_and_by_last_words() {
    local segv='was killed by SIGSEGV' abort='was killed by SIGABRT' die='die in libx.so+0x9'
    same "$(groups "$(crash a "$segv" '' 'memset in libc.so.6+0x1' 'grow at p.c:7 in libx.so')" \
        "$(crash b "$segv" 'a warning' 'grow at p.c:7 in libx.so' 'omp_calloc in libx.so+0x5')" \
        "$(crash c "$segv" '' 'shrink at p.c:30 in libx.so')" \
        "$(crash d "$abort" 'no room for 48 bytes' "$die")" "$(crash e "$abort" 'no room for 8 bytes' "$die")" \
        "$(crash f "$abort" 'failed at p.c(10)' "$die")" "$(crash g "$abort" 'failed at p.c(20)' "$die")")" \
        'a b|c|d e|f|g'
}

test_one_message_from_one_place_is_one_cause_under_any_rule() {
    local said silent
    said=$(crash a 'exited with status 1' 'bad node' 'die in libx.so+0x9')
    silent=$(crash c 'exited with status 1' '' 'die in libx.so+0x9')
    same "$(groups "$said" "${said/a pool.limit/b pool.race}" "$silent" "${silent/c pool.limit/d pool.race}")" \
        'a b|c|d'
}

test_an_overflowing_stack_is_one_cause_wherever_it_ends() {
    local loop=()
    for _ in {1..10}; do loop+=('f in libx.so+0x1' 'g in libx.so+0x2'); done
    same "$(groups "$(crash a died '' "${loop[@]}")" "$(crash b died '' "${loop[@]:1}")")" 'a b'
}

test_the_list_ends_the_text_and_opens_the_page() {
    one r.json 'first alloc.lifetime fail "failure": "leak", "observed": "<it> grows"' \
        "$(wrong injected 'x, because y' NULL)" "$(wrong long 'x' NULL '"program": "1\n2\n3\n"')" \
        "$(wrong short 'a block, because it fits' NULL '"program": "1\n"')" 'fine pool.race pass'
    run 1 "$OMPACT" report r.json -o r.html -o out.json
    same "$(grep -E '^FAIL|^  (cause|likewise)' stdout | xargs)" \
        'FAIL short cause 1 likewise long, injected FAIL first (leak) cause 2'
    same "$(tail -n 4 stdout | head -n 2 | xargs)" \
        '1. must pool.limit: expected a block; observed NULL 2. alloc.lifetime: <it> grows'
    has r.html '<li><b>pool.limit</b>: expected a block; observed NULL .*short and 2 more'
    has r.html '<li><b>alloc.lifetime</b>: &lt;it&gt; grows'
    holds out.json 'all(.subjects[0].results[]; has("cause") == (.verdict == "fail"))'

    run 1 "$OMPACT" report r.json --brief -o whole.txt
    same "$(grep -c . stdout)" 4
    has whole.txt '^FAIL short'
}

test_a_known_failure_does_not_hide_a_new_one_of_its_cause() {
    one r.json "$(wrong known x NULL '"program": "1\n"')" "$(wrong new y NULL)" 'other pool.race fail'
    printf '%s\n' known other >b
    run 1 "$OMPACT" report r.json --baseline b
    same "$(grep -E '^FAIL|likewise|^ +[0-9]\. ' stdout | xargs)" \
        'FAIL new 1. must pool.limit: expected y; observed NULL'
}

run_tests
