# shellcheck shell=bash
# Judging a subject under a limit of the machine, and holding that against a run without it.
# Source lib.sh first.

# Root ignores the limits on locked memory and processes, so it hands over to an unused user id.
# That user may not be able to read the build, and gets a copy.
become_ordinary() {
    AS_USER=()
    ((EUID == 0)) || return 0
    need setpriv
    AS_USER=(setpriv --reuid $((50000 + BASHPID % 10000)) --regid 65534 --clear-groups)
    mkdir tree
    cp -a "$BUILD"/{bin,lib,share} tree
    chmod -R a+rwX .
    OMPACT=$PWD/tree/bin/ompact
    "${AS_USER[@]}" "$OMPACT" --version || skip 'ompact cannot be run as another user here'
}

need_mounts() {
    unshare --map-root-user --mount mount -t tmpfs none /dev/shm || skip 'cannot mount a tmpfs here'
}

# with_room FOLDER KIB COMMAND...: only for that command, the folder is new and has so much room.
with_room() {
    # shellcheck disable=SC2016 # The inner shell expands these.
    unshare --map-root-user --mount bash -c 'mount -t tmpfs -o "size=$(($2 + 64))k" none "$1" &&
        head -c 64K /dev/zero >"$1/filler" && exec "${@:3}"' - "$@"
}

# limited LIMIT COMMAND...: LIMIT is options of ulimit, `full-shm` or `full-tmp`.
limited() {
    case $1 in
    full-shm) with_room /dev/shm 0 "${@:2}" ;;
    full-tmp) mkdir -p full && TMPDIR=$PWD/full with_room full 0 "${@:2}" ;;
    *) "${AS_USER[@]}" bash -c "ulimit $1"' && exec "$@"' - "${@:2}" ;;
    esac
}

# judge_under LIMIT FILE ARGUMENT...: the results of `ompact check`, as JSON.
judge_under() {
    local status=0
    limited "$1" "$OMPACT" check --format json "${@:3}" 2>stderr | cat >"$2" || status=$?
    [[ $status =~ ^(0|1|77)$ ]] || fail "status $status under $1"
}

# same_or_skipped LIMIT NAME ARGUMENT...: under the limit, each verdict is that of usual.json, or a
# skip whose reason matches NAME and is among the subject's limits. With no NAME, nothing may change.
# A failure that was put down to another defect stands by itself if that one's case is skipped.
same_or_skipped() {
    judge_under "$1" limited.json "${@:3}"
    jq -r --arg name "${2:-^$}" --slurpfile usual usual.json '
        .subjects[0] as $subject
        | def names_it: . != null and test($name) and IN($subject.limits[]);
        ($subject.results | INDEX(.case)) as $limited
        | [$usual[0].subjects[0].results[] | select(.verdict == "fail")
            | select($limited[.case].verdict == "skip") | .rule] as $lifted
        | if $subject.unjudged then $subject.unjudged | select(names_it | not)
          else $usual[0].subjects[0].results[] | . as $was | $limited[.case]
            | select(.verdict == "fail" and .failure == $was.failure and ($was.blocked_by | IN($lifted[])) | not)
            | select(.verdict != $was.verdict and (.verdict != "skip" or (.reason | names_it | not)))
            | "\($was.case): \($was.verdict), then \(.verdict): \(.reason // .observed)"
          end' limited.json >changes
    [[ ! -s changes ]] || fail "under $1: $(head -n 12 changes)"
}
