#!/usr/bin/env bash
# What `ompact run --hbw` makes of each kind, and of several processes.
# shellcheck source=suites/self/program/common.sh
source "$(dirname "$0")/common.sh"

test_a_bound_kind_is_killed_on_touch_and_the_report_survives() {
    steps 137 --hbw 8M -- fill 12 1024 say survived
    lacks stdout 'NULL|survived'
    has stderr 'HBW ran out at .*steps.c'
    holds r.json ".format == 1 and .endings[0].signal == \"SIGKILL\""
    holds r.json ".nodes[0] | .exhaustion.outcome == \"sigkill\" and .peak == 8 * $MIB
        and (.exhaustion.where | endswith(\"$(line_of "$PROGRAMS/steps.c" 'the request')\"))
        and .exhaustion.size == $MIB and .holders[0].bytes == 8 * $MIB
        and .enough > .peak and (.enough_is_exact | not)"
}

test_a_touch_after_the_last_call_kills_at_exit() {
    steps 137 --hbw 8M -- take 1 12288 touch
    steps 137 --hbw 8M -- take 3000 4 touch free say survived
    lacks stdout survived
}

test_every_way_to_end_counts_the_last_touches_or_says_that_it_did_not() {
    local ending
    ulimit -c 0
    for ending in abort _Exit quick_exit; do
        steps 137 --hbw 2M -- fill 1 3072 "$ending"
        holds r.json '.nodes[0].exhaustion.outcome == "sigkill"'
    done
    steps 134 --hbw 8M -- fill 1 3072 abort
    holds r.json "(.nodes[0].peak | $(about 3)) and .warnings == []"
    steps 137 --hbw 2M -- fill 1 3072 exec
    steps 137 --hbw 8M -- take 1 3072 die
    has stderr 'warning: .*up to 3(.0)? MiB more HBW'
    holds r.json '.nodes[0].enough_is_exact | not'
}

test_a_touch_is_not_missed_after_a_long_quiet_spell() {
    steps 137 --hbw 4M -- take 1600 3 churn 5000 touch free
}

test_small_blocks_run_out_at_the_same_point() {
    steps 137 --hbw 4M -- fill 8192 1
    holds r.json ".sites[0].bytes | $(about 4)"
}

test_untouched_memory_kills_nothing() {
    steps 0 --hbw 4M -- take 4 65536 take 20000 1 peek free
    holds r.json '.nodes[0] | .exhaustion == null and .peak == 0'
}

test_the_kernel_can_read_into_hbw_and_that_counts() {
    steps 0 --hbw 8M -- take 1 4096 read free
    lacks stdout failed
    holds r.json ".nodes[0].peak | $(about 4)"
}

test_freed_memory_is_given_back() {
    steps 0 --hbw 8M -- fill 6 1024 free fill 1 6144 free fill 1500 4 free
    holds r.json ".nodes[0] | .exhaustion == null and (.peak | $(about 6))"
}

test_a_resized_block_counts_once() {
    steps 0 --hbw 8M -- fill 1 2048 grow 6144 grow 1024 fill 1 6144
    holds r.json ".nodes[0].peak | $(about 7)"
    steps 0 --hbw 8M --when-full null -- fill 1 2048 grow 9216 free fill 1 7168
    same "$(<stdout)" 'not grown'
}

test_preferring_kinds_spill_and_the_program_can_see_it() {
    local kind hbw other
    for kind in HBW_PREFERRED HBW_INTERLEAVE; do
        steps 0 --hbw 8M -- kind "$kind" fill 12 1024 where verify
        read -r _ hbw _ other <stdout
        ((hbw > 8000 && hbw <= 8192 && hbw + other == 12288)) || fail "$kind: $hbw and $other"
        has stdout '^first 0 last -1$'
        holds r.json ".nodes[0] | .exhaustion.outcome == \"spill\" and .enough_is_exact
            and (.enough | $(about 12))"
        holds r.json ".sites[0].spilled_bytes | $(about 4)"
    done
}

test_the_figure_for_enough_is_enough() {
    steps 0 -- fill 5 1000 fill 700 3 free fill 2 2048
    local enough
    enough=$(jq '.nodes[0].enough' r.json)
    steps 0 --hbw $((enough + 65536)) -- fill 5 1000 fill 700 3 free fill 2 2048
    steps 137 --hbw $((enough - 65536)) -- fill 5 1000 fill 700 3 free fill 2 2048
}

test_a_second_run_measures_what_the_kill_hid() {
    steps 137 --hbw 2M --measure -- say once fill 5 1024
    same "$(<stdout)" once
    holds r.json ".nodes[0] | .exhaustion.outcome == \"sigkill\" and .peak == 2 * $MIB
        and .enough_is_exact and (.enough | $(about 5))"
    steps 0 --hbw 2M --when-full null --measure -- take 5 1024
    holds r.json ".nodes[0] | .enough_is_exact and (.enough | $(about 5))"
    run 0 "$OMPACT" run --hbw 2M --measure -- sh -c 'echo ran >>runs'
    same "$(<runs)" ran
}

test_huge_page_kinds_give_sigbus_or_null() {
    steps 135 --hbw 8M -- kind HBW_HUGETLB fill 6 2048
    holds r.json '.nodes[0].exhaustion.outcome == "sigbus"'
    steps 0 --hbw 9M -- kind HBW_PREFERRED_HUGETLB fill 6 2048
    has stdout '^NULL after 4$'
}

test_an_outcome_can_be_forced() {
    steps 0 --hbw 8500K --when-full null -- take 12 1024 kind DEFAULT fill 1 16384
    same "$(<stdout)" 'NULL after 8'
    holds r.json '.nodes[0].exhaustion.outcome == "null" and ([.sites[].failed] | add) == 1'
    steps 0 --hbw 8M --when-full spill -- fill 12 1024
    holds r.json '.nodes[0].exhaustion.outcome == "spill"'
    steps 137 --hbw 8M --when-full kill -- kind HBW_PREFERRED fill 12 1024
}

test_memkind_tells_the_emulated_capacity() {
    steps 0 --hbw 8M -- capacity
    same "$(<stdout)" $((8 * MIB))
}

test_a_mapping_can_be_bound_to_the_node() {
    steps 0 --hbw 8M -- fill 1 1024 bind 6144 bind 8192 bind 6144
    same "$(xargs <stdout)" 'bound strayed bound'
}

test_a_child_shares_the_capacity_and_pays_for_its_copies() {
    steps 0 --hbw 8M -- fill 1 5120 fork peek wait
    lacks stdout signal
    steps 0 --hbw 8M -- fill 1 5120 fork fill 1 5120 wait
    has stdout 'child got signal 9'
    steps 0 --hbw 8M -- fill 1 5120 fork touch wait
    has stdout 'child got signal 9'
}

test_a_process_that_makes_no_further_call_still_counts() {
    steps 137 --hbw 8M -- fork fill 1 5120 stop wait fill 1 5120 free
    holds r.json '.nodes[0].holders | length == 2'
}

test_a_killed_process_gives_its_share_back() {
    steps 0 --hbw 8M -- fork fill 5 1024 stop wait slay fill 7 1024
    holds r.json ".nodes[0].peak | $(about 7)"
}

test_exec_gives_its_share_back_and_keeps_the_limit() {
    steps 0 --hbw 8M -- fill 6 1024 exec fill 6 1024
    steps 137 --hbw 8M -- fill 6 1024 exec fill 9 1024
}

test_a_wrapper_script_passes_the_limit_on() {
    printf '#!/bin/sh\ncd /\nls >/dev/null\n"$@"\necho "status $?"\n' >wrapper
    chmod +x wrapper
    run 0 "$OMPACT" run --hbw 8M -- ./wrapper "$(steps_program)" fill 9 1024
    has stdout 'status 137'
    has stderr 'died +steps, of SIGKILL'
}

# launched RANK COMMAND...: as srun would start it.
launched() {
    SLURM_JOB_ID=$$ SLURM_STEP_ID=$BASHPID_OF_TEST SLURM_PROCID=$1 exec "${@:2}"
}

test_the_ranks_of_a_job_share_a_node_and_their_reports_merge() {
    local program first BASHPID_OF_TEST=$BASHPID
    program=$(steps_program)
    mkfifo ready
    launched 0 "$OMPACT" run --hbw 8M --output r.json -- "$program" fill 1 5120 say up pause >ready &
    first=$!
    read -r <ready
    (launched 1 "$OMPACT" run --hbw 9M -- true) 2>mismatch && fail 'two sizes were accepted'
    (launched 1 "$OMPACT" run --hbw 8M --output r.json -- "$program" fill 1 5120) || echo $? >status
    kill "$first"
    wait "$first" || echo $? >>status
    same "$(xargs <status)" '137 143'
    has mismatch 'the same --hbw'

    run 0 "$OMPACT" report r.0.json r.1.json --format json
    holds stdout '(.nodes | length) == 1 and .sites[0].calls == 2 and (.endings | length) == 2
        and [.nodes[0].holders[].who] == ["rank 0", "rank 1"]'
    run 0 "$OMPACT" report r.0.json r.1.json
    has stdout 'the program was killed by SIGKILL'
    has stdout 'rank 0 was killed by SIGTERM'
}

test_a_missing_or_doubled_rank_is_named() {
    local rank
    for rank in 0 1 2; do
        PMI_SIZE=3 PMI_RANK=$rank run 0 "$OMPACT" run --output r.json -- true
    done
    run 0 "$OMPACT" report r.1.json --output part.json
    has stderr 'warning: .*no report of ranks 0, 2'
    run 0 "$OMPACT" report r.0.json part.json r.2.json
    lacks stdout warning
    PMI_SIZE=3 PMI_RANK=1 run 0 "$OMPACT" run --output other.json -- true
    run 0 "$OMPACT" report r.{0,1,2}.json other.1.json
    has stdout 'more than one report of rank 1'
}

run_tests
