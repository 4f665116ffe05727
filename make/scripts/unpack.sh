# shellcheck shell=bash
# Makes packages usable where they were unpacked, under $DEPS:
#   root/     their files      bin/   wrappers for their programs
#   vendor/   the libraries that ompact itself loads

UNPACKED=$DEPS/root
MULTIARCH=$(uname -m)-linux-gnu
UNPACKED_LIBRARIES=$UNPACKED/usr/lib/$MULTIARCH:$UNPACKED/usr/lib

# mend_links ROOT: a link leads to an unpacked file if there is one, and else to the machine's.
mend_links() {
    local root link target
    root=$(realpath "$1")
    while IFS= read -r -d '' link; do
        target=$(readlink "$link")
        [[ $target == /* ]] || target=$(realpath -ms "$(dirname "${link#"$root"}")/$target")
        if [[ -e $root$target || -L $root$target ]]; then
            ln -sfn "$root$target" "$link"
        elif [[ -e $target ]]; then
            ln -sfn "$target" "$link"
        fi
    done < <(find "$root" -type l \( -lname '/*' -o -xtype l \) ! -lname "$root/*" -print0)
}

# A compiler looks for its parts beside itself, and the machine may have some of them.
mend_compilers() {
    local folder script
    for folder in "$UNPACKED"/usr/lib/{gcc,llvm-*}; do
        [[ ! -d $folder || ! -d ${folder#"$UNPACKED"} ]] ||
            cp -Rsn "${folder#"$UNPACKED"}/." "$folder" 2>/dev/null || true
    done
    # These are linker scripts. A name without a folder is looked for along the library path.
    for script in "$UNPACKED/usr/lib/$MULTIARCH"/lib{c.so,m.so,m.a}; do
        [[ ! -f $script ]] || sed -Ei "s#(/usr)?/lib/$MULTIARCH/##g" "$script"
    done
}

# wrap NAME LINE...: a script in bin/, in which $root is the unpacked tree.
wrap() {
    printf '%s\n' '#!/usr/bin/env bash' "root=$(printf %q "$UNPACKED")" "${@:2}" >"$DEPS/bin/$1"
    chmod +x "$DEPS/bin/$1"
}

# shellcheck disable=SC2016 # The wrappers expand these.
wrap_program() {
    local name=$1 options='' libraries="\$root/usr/lib/$MULTIARCH"
    local setup=("export LD_LIBRARY_PATH=\${LD_LIBRARY_PATH:+\$LD_LIBRARY_PATH:}$libraries")
    case $name in
    qemu-system-*)
        setup+=("export QEMU_MODULE_DIR=$libraries/qemu")
        options='-L "$root/usr/share/qemu" -L "$root/usr/share/seabios"'
        ;;
    gcc | g++ | gfortran | clang | clang++ | clang-[0-9]*)
        setup+=('export PATH=${0%/*}:$PATH')
        # The C library's headers must come after those of C++, which the variable cannot say.
        [[ ! -e $UNPACKED/usr/include/stdio.h ]] || setup+=('unset CPLUS_INCLUDE_PATH')
        options="-B\"$libraries\" -idirafter \"\$root/usr/include\""
        options+=" -idirafter \"\$root/usr/include/$MULTIARCH\""
        [[ $name != clang* ]] || options+=' -Qunused-arguments'
        [[ $name != clang* || ! -e $UNPACKED/usr/bin/gcc ]] || options+=' --gcc-toolchain="$root/usr"'
        ;;
    esac
    wrap "$name" "${setup[@]}" "exec \"\$root/usr/bin/$name\" $options \"\$@\""
}

wrap_programs() {
    local program
    for program in "$UNPACKED"/usr/bin/*; do
        [[ ! -f $program || -e ${program#"$UNPACKED"} ]] || wrap_program "${program##*/}"
    done
    [[ ! -e $DEPS/bin/gcc ]] || ln -sf gcc "$DEPS/bin/cc"
    [[ ! -e $DEPS/bin/g++ ]] || ln -sf g++ "$DEPS/bin/c++"
}

# Where only libomp was unpacked, the machine's clang has to be shown its header and library.
# shellcheck disable=SC2016
wrap_clang() {
    local header name llvm
    header=$(find "$UNPACKED"/usr/lib/llvm-* -name omp.h -type f -print -quit 2>/dev/null) || true
    [[ -n $header ]] || return 0
    llvm=${header#"$UNPACKED"} && llvm=${llvm%%/lib/clang/*}
    for name in clang clang++; do
        [[ ! -x /usr/bin/$name ]] ||
            wrap "$name" "exec /usr/bin/$name -ccc-install-dir \"\$root$llvm/bin\" \\" \
                "-resource-dir \"\$root$(dirname "$(dirname "${header#"$UNPACKED"}")")\" \\" \
                "-Qunused-arguments -B\"\$root$llvm/lib\" -L\"\$root$llvm/lib\" \"\$@\""
    done
}

# Memcheck does not start without the symbols of this very libc, which it looks for by file name.
# shellcheck disable=SC2016
wrap_valgrind() {
    [[ -x $UNPACKED/usr/bin/valgrind.bin ]] || return 0
    local symbols=$DEPS/symbols version tools
    if ! is_installed libc6-dbg; then
        version=$(dpkg-query -W -f '${Version}' "libc6:$(dpkg --print-architecture)")
        apt_extract "$symbols" "libc6-dbg=$version" ||
            echo "ompact: Valgrind may not start: libc6 $version is out of date"
        mkdir -p "$symbols/usr/lib/$MULTIARCH"
        find "$symbols/usr/lib" -path '*/.build-id/*.debug' \
            -exec ln -sft "$symbols/usr/lib/$MULTIARCH" {} +
    fi
    tools=$(dirname "$(find "$UNPACKED/usr" -name default.supp -print -quit)")
    wrap valgrind "export VALGRIND_LIB=\$root${tools#"$UNPACKED"}" \
        'exec "$root/usr/bin/valgrind.bin" --extra-debuginfo-path="$root/../symbols" "$@"'
}

# unpack_for_use PACKAGE...: they have been downloaded.
unpack_for_use() {
    local packages
    mapfile -t packages < <(printf '%s\n' "$@" | sort -u | grep -vxE 'libc6-dbg|')
    ((${#packages[@]} > 0)) || return 0

    # Half a tree would pass for a whole one next time.
    trap 'rm -rf "$UNPACKED" "${DEPS:?}/bin" "$DEPS/vendor"' EXIT
    apt_unpack "$UNPACKED" "${packages[@]}"
    mend_links "$UNPACKED"
    mend_compilers
    mkdir -p "$DEPS/bin"
    wrap_programs
    wrap_clang
    wrap_valgrind
    find "$UNPACKED/usr/lib" -type f -name 'libgfortran.so.*' \
        -exec patchelf --set-rpath "$UNPACKED_LIBRARIES" {} \;
    "$(dirname "$0")/vendor" "$DEPS/vendor" "$UNPACKED" >/dev/null
    trap - EXIT
}
