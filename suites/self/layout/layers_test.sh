#!/usr/bin/env bash
# The shape of harness/, as docs/architecture.md describes it.
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"

EVERYWHERE='shared omp'
COMMAND="$EVERYWHERE base rules"
JUDGING="$COMMAND output subject report launch job runner"

# Each folder, and what it may include besides its own files.
declare -A MAY_INCLUDE=(
    [shared]=''
    [shared/record]='shared observe/include/ompact'
    [omp]='shared'

    # Under a subject or inside a user's malloc.
    [shim/core]="$EVERYWHERE shim/standin/include"
    [shim/worker]='shim/core'
    [shim/standin]='shim/core'
    [shim/standin/kinds]='shared shim/core shim/standin/include'
    [shim/attach]="$EVERYWHERE shim/core"
    [shim/capacity]="$EVERYWHERE shared/record shim/core"
    [observe/include/ompact]=''
    [observe]="$EVERYWHERE shared/record shim/core shim/attach observe/include/ompact"
    [shim/tracer]="$EVERYWHERE shared/record shim/core shim/standin/include shim/capacity observe"
    [shim/view]='shared shared/record shim/core shim/capacity shim/tracer'

    # In the worker, which forks the jobs.
    [runner/worker]="$COMMAND job"

    # In a job.
    [job]="$COMMAND"
    [case/job]="$COMMAND job case"
    [scenario/model]="$COMMAND job scenario scenario/format"
    [scenario/generator]="$COMMAND scenario scenario/model"
    [scenario/job]="$COMMAND job scenario scenario/format scenario/model scenario/generator"

    # In the guest.
    [guest/protocol]='base'
    [guest/init]='base guest/protocol'

    # In the command.
    [base]='shared'
    [rules]="$EVERYWHERE base"
    [output]="$COMMAND"
    [subject]="$COMMAND"
    [report]="$COMMAND output subject"
    [report/html]="$COMMAND output report"
    [launch]="$COMMAND"
    [runner]="$COMMAND subject launch job runner/worker"
    [repro]="$COMMAND"
    [case]="$JUDGING"
    [case/verdict]="$JUDGING repro case"
    [case/compiled]="$JUDGING case"
    [scenario]="$COMMAND"
    [scenario/format]="$COMMAND launch scenario"
    [scenario/emit]="$COMMAND launch repro scenario scenario/format"
    [scenario/search]="$JUDGING scenario scenario/format scenario/generator scenario/job scenario/emit"
    [topology]="$COMMAND shared/record"
    [program]="$COMMAND shared/record output subject report launch topology program/view"
    [program/view]="$COMMAND launch topology program"
    [program/profile]="$COMMAND shared/record output launch program"
    [judge]="$JUDGING case case/compiled scenario scenario/format scenario/emit scenario/search program topology"
    [guest]="$COMMAND topology guest/protocol"
    [cli]="$COMMAND shared/record report launch runner/worker program/profile judge topology guest"
)

# Prints "FILE HEADER" for each include of a project header below those folders.
includes() {
    (cd "$ROOT" && grep -rE '^#include "[a-z]+/' "$@") | sed -E 's/:#include "([^"]*)".*/ \1/'
}

test_each_folder_includes_only_what_it_may() {
    local file header own other count=0
    while read -r file header; do
        [[ $header != suites/rules.def ]] || continue
        own=${file#harness/} other=${header#harness/}
        own=${own%/*} other=${other%/*}
        [[ -v MAY_INCLUDE[$own] ]] || fail "harness/$own is not in the table"
        [[ " $own ${MAY_INCLUDE[$own]} " =~ [[:space:]]${other}[[:space:]] ]] ||
            fail "$file includes $header, which harness/$own may not use"
        count=$((count + 1))
    done < <(includes harness)
    ((count > 0))
}

test_no_tag_is_defined_in_two_headers() {
    grep -rhoP --include='*.h' '\b(struct|enum|union) \K\w+(?= \{)' "$ROOT/harness" | sort >tags
    has tags '^journal$'
    same "$(uniq -d tags)" ''
}

test_no_files_call_each_other_in_a_circle() {
    need nm
    local objects
    mapfile -t objects < <(cd "$ROOT" && find harness/{case,cli,job,judge,program,repro,scenario/job} -name '*.c' |
        sed 's/c$/o/' | while read -r object; do [[ ! -f $BUILD/obj/$object ]] || echo "$object"; done)
    (cd "$BUILD/obj" && nm -A -P -g "${objects[@]}") |
        awk '$3 == "T" { home[$2] = $1 } $3 == "U" { callers[$2] = callers[$2] " " $1 }
             END { for (name in home) for (i = split(callers[name], some); i > 0; i--) print some[i], home[name] }' >calls
    has calls 'case/job/blocks.o: .*case/job/record.o'
    tsort calls >order
}

test_the_reference_and_the_fixtures_stand_alone() {
    same "$(includes allocator | cut -d ' ' -f 2 | cut -d / -f 1 | sort -u)" allocator
    same "$(includes fixtures | cut -d ' ' -f 2 | cut -d / -f 1 | sort -u)" fixtures
}

test_cases_see_only_the_case_api() {
    same "$(includes suites/conformance | cut -d ' ' -f 2 | grep -v '^suites/' | sort -u | xargs)" \
        'harness/case/case.h harness/case/plain.h'
}

run_tests
