#!/usr/bin/env bash
# `ompact run` under launchers, each played by the variables that it sets, and on a cramped machine.
# shellcheck disable=SC2016 # Inner shells expand these.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=suites/self/limits/limits.sh
source "$ROOT/suites/self/limits/limits.sh"

# record_under VARIABLE=VALUE...: the path of the run's record. ompact is a wrapper script's child.
record_under() {
    env "$@" sh -c '"$0" run --output r.json -- printenv OMPACT_RECORD; true' "$OMPACT" 2>stderr
}

# share_a_node VARIABLES: % stands for the rank, and @ for the name of the job.
share_a_node() {
    local rank variables
    rm -f r.*.json
    for rank in 0 1; do
        read -ra variables <<<"${1//%/$rank}"
        record_under "${variables[@]//@/$$}" >"record.$rank"
        holds "r.$rank.json" ".endings[0].rank == $rank"
    done
    same "$(<record.0)" "$(<record.1)"
    # Another launch, by another process.
    (record_under "${variables[@]//@/1$$}" >other && true)
    [[ $(<other) != "$(<record.0)" ]] || fail "two launches share a node under $1"
}

test_the_ranks_of_each_launcher_share_a_node_behind_wrapper_scripts() {
    share_a_node 'OMPI_COMM_WORLD_RANK=% PMIX_RANK=% PMIX_NAMESPACE=@'
    share_a_node 'MPI_LOCALRANKID=% PMI_RANK=% PMI_SIZE=2 PMI_FD=1%'
    share_a_node 'MPI_LOCALRANKID=% PMI_ID=% PMI_PORT=localhost:1'
    share_a_node 'SLURM_JOB_ID=7 SLURM_STEP_ID=@ SLURM_PROCID=% SLURM_STEP_NUM_TASKS=2'
    share_a_node 'PALS_APID=@ PALS_RANKID=%'
    share_a_node 'FLUX_JOB_ID=@ FLUX_TASK_RANK=% FLUX_JOB_SIZE=2'
    holds r.1.json '.endings[0].rank_count == 2'
}

test_the_inner_launcher_counts() {
    local slurm='SLURM_JOB_ID=7 SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1'
    share_a_node "$slurm SLURM_STEP_ID=4294967290 MPI_LOCALRANKID=% PMI_RANK=% PMI_SIZE=2"
    share_a_node "$slurm SLURM_STEP_ID=4294967290 PMIX_RANK=% PMIX_NAMESPACE=prterun-@"
    share_a_node "$slurm SLURM_STEP_ID=0 PMIX_RANK=0 FLUX_JOB_ID=@ FLUX_TASK_RANK=%"
    share_a_node 'SLURM_PTY_PORT=1 SLURM_STEP_ID=@ SLURM_PROCID=% SLURM_STEP_NUM_TASKS=2'
}

test_an_interactive_slurm_shell_is_no_rank() {
    local shell pty='SLURM_STEP_ID=0 SLURM_PTY_PORT=1 SLURM_STEP_NUM_TASKS=1'
    for shell in SLURM_STEP_ID=4294967290 "$pty" "$pty PMI_RANK=0 PMI_SIZE=1" \
        "$pty PMIX_RANK=0 PMIX_NAMESPACE=slurm.pmix.7.0"; do
        # shellcheck disable=SC2086 # It is several words.
        TMPDIR=$PWD record_under SLURM_JOB_ID=7 SLURM_PROCID=0 $shell >record
        has record "^$(pwd -P)/ompact"
        rm r.json
    done
}

test_a_name_that_is_taken_is_passed_over() {
    local name
    name=$(record_under PALS_APID=taken-$$ PALS_RANKID=0)
    # shellcheck disable=SC2064 # The name is local.
    trap "rm -rf '$name' '$name'.[12]" EXIT
    mkdir "$name"
    ln -s "$PWD/bait" "$name.1"
    # Made elsewhere, since any other run would clear away an unused file of ours.
    touch other
    chown $((EUID + 1)) other || { rm other && mkdir other; }
    mv other "${name%/*}/other-$$" && mv "${name%/*}/other-$$" "$name.2"
    same "$(record_under PALS_APID=taken-$$ PALS_RANKID=0)" "$name.3"
    [[ ! -e bait && (-d $name.2 || ! -s $name.2) ]] || fail "it wrote to another's file"
}

test_a_launcher_outside_the_system_is_spared_the_faults() {
    local name
    for name in mpiexec.hydra hydra_pmi_proxy srun solver; do
        cp "$(steps_program)" "$name"
        "$OMPACT" run --fail memkind/hbw --output "$name.json" -- "./$name" fill 1 64 || true
    done
    same "$(jq .faults_fired {mpiexec.hydra,hydra_pmi_proxy,srun,solver}.json | xargs)" '0 0 0 1'
    has srun.json 'srun, which was spared as a launcher'
}

test_faults_without_libfiu_are_an_error() {
    run 99 "$OMPACT" run --fail memkind/hbw -- \
        bash -c 'LD_PRELOAD=${LD_PRELOAD/libfiu.so.0/libabsent.so.0} exec "$@"' - "$(steps_program)" fill 1 64
    has stderr 'ran without its faults, since libfiu'
}

test_a_limit_on_file_size_is_named() {
    run 99 bash -c 'ulimit -f 100000 && exec "$@"' - "$OMPACT" run -- true
    has stderr 'File too large; raise `ulimit -f`'
}

test_a_nearly_full_tmpdir_is_never_the_programs_fault() {
    local room status statuses=
    need_mounts
    mkdir small
    for room in 0 16 32 48 64 96 128 192 256 384 4096; do
        status=0
        TMPDIR=$PWD/small with_room small "$room" "$OMPACT" run --hbw 64M -- "$(steps_program)" fill 200 64 \
            2>stderr || status=$?
        ((status == 0)) || has stderr 'make room there'
        cat stderr >>said
        statuses+=" $status"
    done
    [[ $statuses =~ ^(\ 99)+(\ 0)+$ ]] || fail "the statuses were$statuses"
    has said 'went uncounted'
}

run_tests
