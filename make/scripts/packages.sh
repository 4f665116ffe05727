# shellcheck shell=bash
# Which packages of make/packages.txt the machine lacks, and what its system calls them.

PACKAGE_TABLE=$(dirname "${BASH_SOURCE[0]}")/../packages.txt
read -ra cc <<<"${CC:-cc}"
read -ra cppflags <<<"${CPPFLAGS:-}"
[[ -z ${MEMKIND_PREFIX:-} ]] || cppflags+=("-I$MEMKIND_PREFIX/include")

# Programs do not tell: SUSE has an apt-get, and Debian a dnf.
system_family() {
    case $(grep -sE '^ID(_LIKE)?=' "${OS_RELEASE:-/etc/os-release}") in
    *rhel* | *fedora* | *centos*) echo rhel ;;
    *suse* | *sles*) echo suse ;;
    *) echo other ;;
    esac
}
FAMILY=$(system_family)

uses_apt() {
    [[ $FAMILY == other ]] && command -v apt-get >/dev/null
}

# has PACKAGE EVIDENCE
has() {
    local name=${2#*:}
    case $2 in
    compiler) command -v "${cc[0]}" ;;
    program:*) command -v "$name" ;;
    file:*) compgen -G "$name" ;;
    header:*) "${cc[@]}" "${cppflags[@]}" -include "$name" -E -x c /dev/null ;;
    openmp:*)
        printf '#include <omp.h>\nint main(void) { return omp_in_parallel(); }\n' |
            "$name" -fopenmp -x c -o /dev/null -
        ;;
    *) is_installed "$1" ;;
    esac >/dev/null 2>&1
}

# missing NEED...: in one line. Where this system has no known package, Debian's is in brackets.
missing() {
    local need debian evidence rhel suse name
    while read -r need debian evidence rhel suse; do
        [[ " $* " == *" $need "* ]] || continue
        ! has "$debian" "$evidence" || continue
        case $FAMILY in
        rhel) name=${rhel:--} ;;
        suse) name=${suse:--} ;;
        *) name=$debian ;;
        esac
        [[ $name != - ]] || name="[$debian]"
        echo "$name"
    done < <(grep '^[a-z]' "$PACKAGE_TABLE") | LC_ALL=C sort -u | paste -sd ' '
}

# how_to_install NEED...: a clause for a machine on which `make deps` installs nothing itself.
how_to_install() {
    local names name packaged=() unpackaged=() advice=''
    read -ra names <<<"$(missing "$@")"
    for name in "${names[@]}"; do
        if [[ $name == \[* ]]; then unpackaged+=("${name//[][]/}"); else packaged+=("$name"); fi
    done
    ((${#packaged[@]} == 0)) || case $FAMILY in
    rhel) advice="with EPEL and CRB (or PowerTools) enabled, run 'dnf install ${packaged[*]}'" ;;
    suse) advice="run 'zypper install ${packaged[*]}'" ;;
    *) advice="install what your system has for these Debian packages: ${packaged[*]}" ;;
    esac
    ((${#unpackaged[@]} == 0)) ||
        advice+="${advice:+, and }build from source what Debian calls ${unpackaged[*]}"
    echo "$advice"
}
