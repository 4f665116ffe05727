#!/usr/bin/env bash
# Naming a subject, and each way in which that can go wrong.
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"

REFERENCE=$BUILD/lib/libompact-ref.so

# refused STATUS MESSAGE ARGUMENT...
refused() {
    run "$1" "$OMPACT" check "${@:3}"
    cat stdout stderr | tr -s ' \n' ' ' >said
    has said "$2"
}

judged() {
    run 0 "$OMPACT" check "$@" --filter predefined.null-handle --output out.json
}

# library NAME CODE [FLAG...]
library() {
    "${CC:-cc}" -shared -fPIC -o "$1" -x c - -x none "${@:3}" <<<"$2"
}

test_a_missing_file() {
    refused 2 'cannot read ./absent.so: No such file' ./absent.so
    refused 2 "unknown subject 'refrence'" refrence
    refused 2 "cannot find the compiler 'gcc-999'" gcc-999
}

test_a_file_that_is_no_library() {
    echo text >notes.so
    : >empty.so
    mkfifo pipe.so
    ar rc archive.a notes.so
    head -c 6000 "$REFERENCE" >cut.so
    refused 2 'no ELF file' notes.so
    refused 2 'no ELF file' empty.so
    refused 2 'a device or pipe' pipe.so
    refused 2 'static archive' archive.a
    refused 2 'ends too early' cut.so
    refused 2 'is a folder' .
    refused 2 'is a program' "$OMPACT"
    refused 2 'is an object file' "$BUILD/obj/harness/cli/main.o"
}

test_another_architecture() {
    cp "$REFERENCE" foreign.so
    printf '\x15' | dd of=foreign.so bs=1 seek=18 conv=notrunc status=none
    refused 2 'another architecture: 64-bit POWER' foreign.so
}

test_a_missing_dependency() {
    library libvendor.so 'int helper(void) { return 1; }'
    library subject.so 'int helper(void); int f(void) { return helper(); }' -L. -lvendor
    rm libvendor.so
    refused 2 'depends on libvendor.so, which was not found' subject.so
}

test_a_library_without_the_5_0_routines() {
    library draft.so 'void omp_alloc(void) {} void omp_free(void) {}'
    refused 77 'does not have the OpenMP 5.0 allocator routines: it lacks omp_init_allocator' draft.so
    judged draft.so reference
    holds out.json '.subjects[0].unjudged and (.subjects[1].results | length > 0)'
}

test_a_compiler_means_the_runtime_that_it_links() {
    need_openmp gcc
    judged gcc
    holds out.json '.subjects[0] | .name == "gcc" and (.path | test("libgomp")) and .build_id and .version and (.host | not)'
}

test_a_compiler_without_openmp() {
    printf '#!/bin/sh\necho no such option; exit 1\n' >vendor-cc
    chmod +x vendor-cc
    refused 2 'cannot link an OpenMP program.*no such option' ./vendor-cc
}

test_no_compiler_is_needed_to_run() {
    PATH=/nonexistent "$OMPACT" check reference --filter 'icv.*' --output out.json >stdout
    holds out.json '.subjects[0] | .host and any(.results[]; .rule == "icv.inherit" and .verdict == "pass")'
}

test_with_no_subject_the_machines_runtimes_are_found() {
    judged
    holds out.json '.subjects[0].name == "reference" and any(.subjects[]; .path | test("libgomp"))'
    holds out.json '[.subjects[].path] | length == (unique | length)'
}

test_the_host_can_be_chosen() {
    need_openmp clang
    judged reference --host clang
    holds out.json '.subjects[0].host | test("libomp")'
    refused 2 'reference cannot be a host' reference --host reference
}

test_a_path_with_spaces_and_quotes() {
    mkdir "it's a: folder"
    cp "$REFERENCE" "it's a: folder/lib one.so"
    judged "it's a: folder/lib one.so"
    PATH=$BUILD/bin:$PATH run 0 bash -c "$(jq -r '.subjects[0].results[0].replay' out.json)"
}

test_a_dependencys_routines_are_not_the_subjects() {
    need gcc
    gcc -shared -fPIC -D_GNU_SOURCE -o linked.so "$ROOT/suites/self/runner/unruly.c" -Wl,--no-as-needed -lgomp
    judged linked.so
    holds out.json '.subjects[0] | .spec == "5.0" and (.missing | index("omp_calloc")) and (.host | not)'
}

# wrapper NAME MORE_CODE [FLAG...]: a library that forwards each 5.0 routine to the next in line.
wrapper() {
    local routine code=$'#define _GNU_SOURCE\n#include <dlfcn.h>\ntypedef long call(long, long, long);\n'
    for routine in omp_{init,destroy,set_default,get_default}_allocator omp_alloc omp_free; do
        code+="long $routine(long a, long b, long c) { return ((call *)dlsym(RTLD_NEXT, __func__))(a, b, c); }"
    done
    library "$1" "$code $2" -w -ldl "${@:3}"
}

test_a_wrapper_that_names_no_runtime_gets_a_host() {
    wrapper forwards.so ''
    run 0 "$OMPACT" check forwards.so --filter icv.inherit --output out.json
    holds out.json '.subjects[0] | .host and any(.results[]; .verdict == "pass")'
}

test_a_subject_that_links_memkind_loses_no_case() {
    need_openmp gcc
    library libmemkind.so.0 '' -Wl,-soname,libmemkind.so.0
    wrapper linked.so '' -Wl,--no-as-needed -lgomp -L. -l:libmemkind.so.0
    judged linked.so
    holds out.json '.subjects[0].results | map(.verdict) == ["pass"]'
}

test_a_subject_that_dies_without_memkind_need_not_say_why() {
    need_openmp gcc
    wrapper silent.so '
        #include <dlfcn.h>
        #include <stdlib.h>
        __attribute__((constructor)) static void insist(void)
        {
            if (dlopen("libmemkind.so.0", RTLD_NOW) == NULL)
                abort();
        }' -Wl,--no-as-needed -lgomp -ldl
    judged silent.so
    holds out.json '.subjects[0].results | map(.verdict) == ["pass"]'
}

test_teams_need_no_barrier() {
    "${CC:-cc}" -shared -fPIC -D_GNU_SOURCE -o lone.so "$ROOT/suites/self/runner/unruly.c" -x c - <<<'
        void GOMP_parallel(void (*body)(void *), void *argument) { body(argument); }
        int omp_get_thread_num(void) { return 0; }
        int omp_get_num_threads(void) { return 1; }'
    run 1 "$OMPACT" check lone.so --filter icv.outer-unchanged
}

test_the_level_follows_the_routines_or_the_option() {
    judged reference
    holds out.json '.subjects[0].spec == "6.0"'
    judged reference --spec 5.0
    holds out.json '.subjects[0].spec == "5.0"'
    refused 77 'does not have at OpenMP 5.0' reference --spec 5.0 --filter calloc.zeroed
}

test_a_header_gives_the_numbers() {
    need_openmp gcc
    sed 's/$/\r/' "$(gcc -print-file-name=include/omp.h)" >omp.h
    judged gcc --header omp.h
    sed -i '/omp_atv_null_fb/d' omp.h
    refused 2 'omp.h: it gives no value for omp_atv_null_fb' gcc --header omp.h
    refused 2 'cannot read absent.h' gcc --header absent.h
    refused 2 'describes one subject' gcc reference --header omp.h
}

test_a_topic_chooses_its_cases_and_its_rules() {
    run 0 "$OMPACT" check --list --filter 'pool/*' --filter 'pool.*'
    mv stdout expected
    has expected '^race/'
    run 0 "$OMPACT" check --list --filter pool
    cmp expected stdout
    run 2 "$OMPACT" check --list --filter poo
}

test_env_reaches_the_subject_and_is_recorded() {
    need_openmp gcc
    wrapper picky.so '
        #include <stdlib.h>
        #include <string.h>
        __attribute__((constructor)) static void insist(void)
        {
            if (strcmp(getenv("KMP_MODE") ?: "", "a b=c") != 0)
                abort();
        }' -Wl,--no-as-needed -lgomp
    KMP_MODE='a b=c' refused 2 'cannot load' picky.so
    judged picky.so --env KMP_MODE=first --env 'KMP_MODE=a b=c'
    has stdout 'KMP_MODE=a b=c'
    holds out.json '.subjects[0].env == ["KMP_MODE=first", "KMP_MODE=a b=c"]'
    PATH=$BUILD/bin:$PATH run 0 bash -c "$(jq -r '.subjects[0].results[0].replay' out.json)"
    refused 2 'is not NAME=VALUE' reference --env KMP_MODE
    refused 2 'is not NAME=VALUE' reference --env '*=1'
    refused 2 'OMP_ALLOCATOR cannot be given' reference --env OMP_ALLOCATOR=x
}

test_the_release_is_named_with_its_source() {
    mkdir -p llvm-19.1/lib gcc-9/lib conda/{lib,conda-meta} marked
    touch conda/conda-meta/llvm-openmp-21.1.8-h4922eb0_0.json
    local folder
    for folder in llvm-19.1 gcc-9 conda; do
        cp "$REFERENCE" "$folder/lib/libomp.so"
    done
    { cat "$REFERENCE" && printf '\nlibgomp: \0GCC: (GNU) 4.8.5 2015\0GCC: (A b) 99.2.0\0'; } >marked/x.so
    judged {llvm-19.1,gcc-9,conda}/lib/libomp.so marked/x.so
    same "$(jq -r '.subjects[].release' out.json | paste -sd'|')" \
        "19.1, from its folder's name|null|21.1.8, from the package llvm-openmp|99.2.0, from the version of GCC that built it"
    has stdout 'release +21.1.8'
}

test_a_wheels_runtime_is_found() {
    local folder='venv [1]/lib/python3.12/site-packages/scikit_learn.libs'
    mkdir -p "$folder"
    cp "$REFERENCE" "$folder/libgomp-a34b3233.so.1.0.0"
    cp "$REFERENCE" "$folder/libgomp-plugin-nvptx.so.1"
    VIRTUAL_ENV="$PWD/venv [1]" judged
    holds out.json '[.subjects[].name | select(test("venv")) | sub(".*/"; "")] == ["libgomp-a34b3233.so.1.0.0"]'
}

run_tests
