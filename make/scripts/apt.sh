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

# apt_extract FOLDER PACKAGE...
apt_extract() {
    local folder=$1 downloads=$APT_STATE/downloads file
    rm -rf "$downloads"
    mkdir -p "$downloads" "$folder"/usr/{bin,sbin,lib}
    ln -sfn usr/bin "$folder/bin" && ln -sfn usr/sbin "$folder/sbin" && ln -sfn usr/lib "$folder/lib"
    (cd "$downloads" && apt_private apt-get -qq download "${@:2}")
    for file in "$downloads"/*.deb; do
        dpkg-deb --fsys-tarfile "$file" |
            tar -x -C "$folder" --keep-directory-symlink --no-same-owner
    done
    rm -rf "$downloads"
}
