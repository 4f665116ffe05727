# shellcheck shell=bash
# What the tests of building and installing share.

# shellcheck source=../lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

# A make that knows nothing of the one that runs the tests.
fresh_make() {
    env -u BUILD -u MAKEFLAGS -u MFLAGS -u MAKELEVEL -u COVERAGE -u DESTDIR -u PREFIX -u STRICT \
        make --no-print-directory "$@"
}

# install_built PREFIX: the tree under test, without a make that might rebuild it meanwhile.
install_built() {
    PREFIX=$1 "$ROOT/make/install/tree" install "$BUILD"
}

commands() {
    "$OMPACT" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'
}

options_of() {
    "$OMPACT" "$1" --help | sed -n '/^Options:/,/^$/p' | cut -c1-30 | grep -oE -- '--[a-z-]+'
}
