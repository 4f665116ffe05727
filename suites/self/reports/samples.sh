# shellcheck shell=bash
# Stored results for tests of the reports, so that no runtime has to be run.

# subject NAME 'CASE RULE VERDICT [MORE JSON]'...: one entry of "subjects".
subject() {
    local name=$1 line case rule verdict more strength separator=
    shift
    printf '{"name": "%s", "path": "/lib/%s", "spec": "5.1", "results": [' "$name" "$name"
    for line in "$@"; do
        read -r case rule verdict more <<<"$line"
        strength=must
        [[ $rule != alloc.lifetime ]] || strength=robust
        printf '%s{"case": "%s", "rule": "%s", "strength": "%s", "verdict": "%s"%s}' \
            "$separator" "$case" "$rule" "$strength" "$verdict" "${more:+, $more}"
        separator=,
    done
    printf ']}'
}

# results FILE SUBJECT...: a whole file. HEADER is more JSON for its top level.
results() {
    local file=$1 IFS=,
    shift
    printf '{"format": 1, "command": "check", "seed": 1, %s "subjects": [%s]}\n' \
        "${HEADER:+$HEADER,}" "$*" >"$file"
}

# one FILE 'CASE RULE VERDICT [MORE JSON]'...: a file with one subject, libx.so.
one() {
    local file=$1
    shift
    results "$file" "$(subject libx.so "$@")"
}

readonly EVIDENCE='"failure": "wrong result", "setting": "hbw", "given": "a pool of 4096",
 "fault": "memkind/hbw once", "expected": "NULL", "observed": "a block", "where": "pool.c:7",
 "replay": "ompact check libx.so --filter pool/limit@hbw", "program": "int main(void)\n{\n}\n"'

# mixed NAME: a subject with passes, a note, a skip, a broken must rule and a defect.
mixed() {
    subject "$1" \
        "pool/limit@hbw pool.limit fail ${EVIDENCE//$'\n'/}" \
        'pool/limit@no-hbw pool.limit fail "failure": "wrong result", "observed": "another block"' \
        'pool/small@hbw pool.limit pass' \
        'alloc/huge@hbw alloc.size-overflow pass' \
        'alloc/thread@hbw alloc.lifetime fail "failure": "crash", "observed": "SIGSEGV"' \
        'pool/overhead@hbw pool.overhead note "observed": "48 bytes a block"' \
        'pinned/use@hbw pinned.stays skip "reason": "allocator refused"'
}

# large FILE SUBJECTS CASES: a matrix of that size over the real rules, with 2% failures.
large() {
    "$OMPACT" rules --format json | jq -c --argjson subjects "$2" --argjson cases "$3" '
        [.rules[] | select(.strength != "info" and (.has_no_case | not))] as $rules |
        {format: 1, command: "check", seed: 1, subjects: [range($subjects) as $s |
          "/opt/libomp-\($s)/lib/libomp.so" as $name |
          {name: $name, path: $name, spec: "5.1", results: [range($cases) as $c |
            $rules[$c % ($rules | length)] as $rule | "topic/case_\($c)@hbw" as $case |
            {case: $case, rule: $rule.id, strength: $rule.strength, verdict: "pass",
             setting: "hbw", replay: "ompact check \($name) --filter \($case)"} +
            if $c % 115 % 12 == 7 and ($c + $s / 4 | floor) % 4 == 0 then
              {verdict: "fail", failure: "wrong result", expected: "NULL", observed: "block \($s)",
               program: ("/* \($name) */\n" + "    statement();\n" * 60)}
            else {} end]}]}' >"$1"
}
