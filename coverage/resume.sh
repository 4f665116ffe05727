# shellcheck shell=bash
# Lets a long run go on where it was interrupted. RESUME names the folder for what it has found
# so far; without that, nothing is kept.

# once KEY COMMAND...: runs the command, or prints what it printed before the interruption.
# Whatever is older than $ompact is found anew.
once() {
    local kept
    if [[ -z ${RESUME:-} ]]; then
        "${@:2}"
        return
    fi
    kept=$RESUME/$(md5sum <<<"$1" | cut -c 1-32)
    if [[ ! -s $kept || ! $kept -nt ${ompact:?} ]]; then
        mkdir -p "$RESUME"
        # ompact ends in good order on these signals, and its status would pass for a result.
        trap 'exit 130' INT TERM HUP
        "${@:2}" >"$kept.part"
        mv "$kept.part" "$kept"
    fi
    cat "$kept"
}

# For the end of a run, so that the next one starts afresh.
forget_progress() {
    [[ -z ${RESUME:-} ]] || rm -f "$RESUME"/????????????????????????????????{,.part}
}
