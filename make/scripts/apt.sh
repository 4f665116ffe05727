# shellcheck shell=bash
# Downloading Debian packages without root: apt with the machine's sources and a state of our own.

APT_STATE=$DEPS/apt

is_installed() {
    dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

# apt_private PROGRAM ARGUMENT...
apt_private() {
    LC_ALL=C "$1" -c "$APT_STATE/apt.conf" "${@:2}"
}

# apt_prepare [FOREIGN_ARCHITECTURE]
# The machine's lists may be empty or stale. A source that is down matters only if we need it.
# shellcheck disable=SC2120
apt_prepare() {
    [[ ${apt_prepared-no} != "${1:-}" ]] || return 0
    mkdir -p "$APT_STATE/lists/partial" "$APT_STATE/archives/partial"
    cat >"$APT_STATE/apt.conf" <<EOF
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
Dir::State::Lists "$APT_STATE/lists";
Dir::Cache "$APT_STATE";
Dir::Cache::pkgcache "pkgcache.bin";
Dir::Log "$APT_STATE";
Debug::NoLocking "true";
APT::Install-Recommends "false";
APT::Sandbox::User "$(id -un 2>/dev/null)";
Acquire::Languages "none";
Acquire::Retries "2";
EOF
    [[ -z ${1:-} ]] || cat >>"$APT_STATE/apt.conf" <<EOF
#clear APT::Architectures;
APT::Architecture "$1";
APT::Architectures "$1";
Dir::State::status "/dev/null";
EOF
    apt_private apt-get -qq update || true
    apt_prepared=${1:-}
}

# The named packages and all that they depend on, less what the machine has in any version.
apt_closure() {
    apt_private apt-get --simulate install "$@" | awk '$1 == "Inst" && $3 !~ /^\[/ { print $2 }'
}

# apt_add_release CODENAME: from the mirror that the machine has for Debian, under the keys that it
# trusts. Newer versions win, so only what the machine's own release lacks comes from there.
apt_add_release() {
    local mirror own_list
    mirror=$(debian_mirror)
    [[ -n $mirror ]] || return 1
    eval "$(apt-config shell own_list Dir::Etc::sourcelist/f)"
    { cat "$own_list" 2>/dev/null || true; printf '\ndeb %s %s main\n' "$mirror" "$1"; } \
        >"$APT_STATE/sources.list"
    echo "Dir::Etc::sourcelist \"$APT_STATE/sources.list\";" >>"$APT_STATE/apt.conf"
    apt_private apt-get -qq update || true
}

# Prints nothing on another distribution.
debian_mirror() {
    # shellcheck disable=SC2016 # apt expands it.
    apt_private apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Component: main' |
        sed -n 1p
}

# Reads what `apt-cache policy` says, and prints the packages that apt has a version of.
apt_offered() {
    awk '/^[^ ]/ { sub(/:$/, ""); name = $0 } $1 == "Candidate:" && $2 != "(none)" { print name }'
}

apt_download() {
    mkdir -p "$APT_STATE/downloads"
    (($# == 0)) || (cd "$APT_STATE/downloads" && apt_private apt-get -qq download "$@" >&2)
}

apt_download_closure() {
    local packages
    packages=$(apt_closure "$@" 2>/dev/null) || return
    # shellcheck disable=SC2086 # Names of packages are single words.
    apt_download $packages && echo "$packages"
}

# apt_download_each PACKAGE...: those that can be had whole. Prints them and what they depend on.
apt_download_each() {
    local package offered
    mapfile -t offered < <(apt_private apt-cache policy "$@" | apt_offered)
    ((${#offered[@]} > 0)) || return 0
    apt_download_closure "${offered[@]}" || for package in "${offered[@]}"; do
        apt_download_closure "$package" || true
    done
}

# apt_unpack FOLDER PACKAGE...: they have been downloaded.
apt_unpack() {
    local folder=$1 package
    mkdir -p "$folder"/usr/{bin,sbin,lib}
    ln -sfn usr/bin "$folder/bin" && ln -sfn usr/sbin "$folder/sbin" && ln -sfn usr/lib "$folder/lib"
    for package in "${@:2}"; do
        dpkg-deb --fsys-tarfile "$APT_STATE/downloads/${package%%[=:]*}"_*.deb |
            tar -x -C "$folder" --keep-directory-symlink --no-same-owner || return
    done
}

# apt_extract FOLDER PACKAGE...
apt_extract() {
    rm -rf "$APT_STATE/downloads"
    apt_download "${@:2}" && apt_unpack "$@" && rm -rf "$APT_STATE/downloads"
}
