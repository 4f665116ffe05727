#!/usr/bin/env bash
# Subjects as developers build them: with a sanitizer, or for coverage.
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"

# subject COMPILER FLAG STATEMENTS: omp_destroy_allocator runs them, on line 5.
subject() {
    need "$1"
    cat >dev.c <<END
#include <stdlib.h>
static long current = 1, requests;
volatile int one = 1;
void omp_destroy_allocator(long allocator)
{ $3 }
long omp_init_allocator(long space, int count, void *traits) { return (long)&current; }
void omp_set_default_allocator(long allocator) { current = allocator; }
long omp_get_default_allocator(void) { return current; }
void *omp_alloc(size_t size, long allocator) { requests++; return malloc(size); }
void omp_free(void *block, long allocator) { free(block); }
END
    { echo 'int main(void) { return 0; }' | "$1" "$2" -x c - -o probe && ./probe; } ||
        skip "$1 $2 does not work here"
    rm -f ./*.gc??
    "$1" -shared -fPIC -w -g "$2" -o dev.so dev.c
}

# judged STATUS FILTER CONDITION
judged() {
    run "$1" "$OMPACT" check dev.so --filter "$2" --exclude '*hbw' -o out.json
    holds out.json ".subjects[0].results | any(.verdict != \"skip\" and ($3))"
}

finds_overrun() {
    subject "$1" -fsanitize=address 'char *block = malloc(8); block[7 + one] = 1;'
    judged 1 destroy.null '(.observed | test("AddressSanitizer \\(heap-buffer-overflow\\)")) and
        (.output | test("^==[0-9]+==ERROR")) and any(.stack[]; test("dev.c:5"))'
}

test_asan_of_gcc() { finds_overrun gcc; }
test_asan_of_clang() { finds_overrun clang; }

test_ubsan() {
    subject gcc -fsanitize=undefined 'one += 0x7fffffff;'
    judged 1 destroy.null '(.observed | test("signed integer overflow")) and (.output | test("dev.c:5"))'
    subject gcc -fsanitize=undefined 'one += 1;'
    judged 0 'sharing/all_threads_use_a_block@*' '.verdict == "pass"'
}

test_tsan_objects_only_to_calls_that_overlap() {
    subject gcc -fsanitize=thread ''
    judged 0 'sharing/all_threads_use_a_block@*' '.verdict == "pass"'
    judged 1 sync.concurrent '(.observed | test("ThreadSanitizer \\(data race\\)")) and
        (.output | test("dev.c:9"))'
}

test_a_race_on_the_runtimes_own_threads_accuses_no_rule() {
    subject gcc -fsanitize=thread 'void race_on_two_threads(void); if (!allocator) race_on_two_threads();'
    cat >>dev.c <<'END'
#include <pthread.h>
static void *count(void *unused) { one++; return unused; }
void race_on_two_threads(void)
{
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, count, NULL);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}
END
    gcc -shared -fPIC -w -g -fsanitize=thread -o dev.so dev.c
    run 77 "$OMPACT" check dev.so --filter destroy.null --exclude '*hbw' -o out.json
    holds out.json '.subjects[0].results | any(.reason | test("outside its allocator"))'
    run 77 "$OMPACT" replay dev.so --text 'scenario 1; destroy_allocator null' -o out.json
    holds out.json '.subjects[0].results | any(.reason | test("outside its allocator"))'
    run 1 "$OMPACT" fuzz dev.so --scenarios 40 -o out.json
    holds out.json '.subjects[0].results | any(.reason | values | test("outside its allocator"))'
}

test_a_report_while_a_team_starts_accuses_no_rule() {
    subject gcc -fsanitize=undefined ''
    cat >>dev.c <<'END'
void GOMP_parallel(void (*body)(void *), void *data, unsigned size, unsigned flags) { one += 0x7fffffff; }
int omp_get_thread_num(void) { return 0; }
int omp_get_num_threads(void) { return 1; }
END
    gcc -shared -fPIC -w -g -fsanitize=undefined -o dev.so dev.c
    run 77 "$OMPACT" replay dev.so --text 'scenario 1; parallel 2; p = alloc 8 default_mem_alloc; end' -o out.json
    holds out.json '.subjects[0].results | any(.reason | test("outside its allocator"))'
    run 1 "$OMPACT" fuzz dev.so --scenarios 40 -o out.json
    holds out.json '.subjects[0].results | any(.reason | values | test("outside its allocator"))'
    holds out.json '.subjects[0].results | all(.observed | test("integer overflow") | not)'
}

# rebuilt_with SED_COMMAND: dev.c with that change and teams of two, under UBSan.
rebuilt_with() {
    subject gcc -fsanitize=undefined ''
    cat >>dev.c <<'END'
#include <pthread.h>
#include <unistd.h>
static __thread int number;
static void (*team_body)(void *);
static void *member(void *data) { number = 1; team_body(data); /* leaves */ return NULL; }
void GOMP_parallel(void (*body)(void *), void *data, unsigned size, unsigned flags)
{ pthread_t id; team_body = body; pthread_create(&id, NULL, member, data); body(data); pthread_join(id, NULL); }
void GOMP_task(void (*body)(void *), void *data) { /* starts */ body(data); }
int omp_get_thread_num(void) { return number; }
int omp_get_num_threads(void) { return 2; }
END
    sed -i -e '1i #define REPORT (one += 0x7fffffff)' -e "$1" dev.c
    gcc -shared -fPIC -w -g -fsanitize=undefined -o dev.so dev.c
}

# accused SCENARIO, and excused SCENARIO
accused() {
    run 1 "$OMPACT" replay dev.so --text "scenario 1; $1" -o out.json
    holds out.json '.subjects[0].results | any(.observed | test("integer overflow.* in the call"))'
}
excused() {
    run 77 "$OMPACT" replay dev.so --text "scenario 1; $1" -o out.json
    holds out.json '.subjects[0].results | all(.reason | test("outside its allocator"))'
}

test_a_report_in_a_call_that_no_step_shows_is_the_allocators() {
    rebuilt_with 's/requests++;/if (size == 64 \&\& allocator == 4) REPORT;/'
    accused 'fail memory; p = alloc 8 default_mem_alloc'
    rebuilt_with 's/requests++;/if (size == 77) { static char kept[77]; if (!requests++) return kept; }/
        s/{ free(block); }/{ if (requests \&\& block) REPORT; }/'
    accused 'drain; fail memory; p = alloc 77 default_mem_alloc'
    holds out.json '.subjects[0].results | any(.rule == "free.returns-storage")'
}

test_a_report_while_a_new_thread_is_set_up_accuses_no_rule() {
    rebuilt_with 's/{ return current; }/{ if (getpid() != gettid()) REPORT; return current; }/'
    excused 'thread 1: p = alloc 8 default_mem_alloc'
}

test_a_report_as_a_member_starts_fails_no_case() {
    rebuilt_with 's/{ number = 1;/{ usleep(100000); REPORT; number = 1;/'
    run 77 "$OMPACT" check dev.so --filter 'sharing/all_threads_use_a_block@no-memkind' -o out.json
    holds out.json '.subjects[0].results | all(.reason | test("outside its allocator"))'
}

test_a_report_in_the_call_of_a_user_level_thread_is_the_allocators() {
    subject gcc -fsanitize=undefined ''
    cat >>dev.c <<'END'
#include <ucontext.h>
static ucontext_t opener, members[64];
static char stacks[64][1 << 16];
static int number, size = 1;
void GOMP_barrier(void)
{ int own = number; number = (own + 1) % size; swapcontext(&members[own], &members[number]); }
void GOMP_parallel(void (*body)(void *), void *data, unsigned wanted, unsigned flags)
{
    size = wanted;
    for (int i = 0; i < size; i++) {
        getcontext(&members[i]);
        members[i].uc_stack = (stack_t){ .ss_sp = stacks[i], .ss_size = sizeof stacks[i] };
        members[i].uc_link = &opener;
        makecontext(&members[i], body, 1, data);
    }
    for (int i = 0; i < size; i++) swapcontext(&opener, &members[number = i]);
    number = 0, size = 1;
}
int omp_get_thread_num(void) { return number; }
int omp_get_num_threads(void) { return size; }
END
    sed -i 's/requests++;/if (size == 77) one += 0x7fffffff;/' dev.c
    gcc -shared -fPIC -w -g -fsanitize=undefined -o dev.so dev.c
    run 0 "$OMPACT" replay dev.so --text 'scenario 1; concurrent 2; p = alloc 8 default_mem_alloc; end'
    accused 'parallel 2; p = alloc 77 default_mem_alloc; end'
    accused 'concurrent 2; p = alloc 77 default_mem_alloc; end'
    accused 'concurrent 2; thread 1: p = alloc 77 default_mem_alloc; end'

    # At the team's end, and between two members.
    local place
    for place in 's/number = 0, size = 1;/one += 0x7fffffff; &/' 's/number = i]/number = i * (one += i * 0x7fffffff)]/'; do
        sed "$place" dev.c | gcc -shared -fPIC -w -g -fsanitize=undefined -o dev.so -x c -
        excused 'concurrent 2; p = alloc 8 default_mem_alloc; end'
    done
}

test_a_report_in_a_concurrent_region_is_laid_to_its_own_thread() {
    local slow='s/requests++;/if (size == 77) usleep(300000);'
    rebuilt_with "$slow/; s|/. leaves ./|usleep(100000); REPORT;|"
    excused 'concurrent 2; p = alloc 77 default_mem_alloc; end'
    rebuilt_with "$slow/; s|/. starts ./|usleep(100000); REPORT;|"
    excused 'concurrent 2; p = alloc 77 default_mem_alloc; thread 1: task: q = alloc 8 default_mem_alloc; end'
    rebuilt_with "$slow if (size == 77) REPORT;/"
    accused 'concurrent 2; p = alloc 77 default_mem_alloc; end'
    accused 'concurrent 2; task: p = alloc 77 default_mem_alloc; end'
}

test_a_report_does_not_pass_for_the_end_that_abort_fb_asks_for() {
    subject gcc -fsanitize=address ''
    sed -i 's/requests++;/if (size > 1e15) ((char *)malloc(1))[one] = 1;/' dev.c
    gcc -shared -fPIC -w -g -fsanitize=address -o dev.so dev.c
    printf '%s\n' 'scenario 1' 'a = init_allocator default_mem_space fallback=abort_fb' \
        'p = alloc 1152921504606846976 a' >s.scenario
    run 1 "$OMPACT" replay s.scenario dev.so
    has stdout 'ended by AddressSanitizer'
}

test_counters_are_written_however_a_job_ends() {
    local ending
    need gcov
    for ending in '' 'abort();' 'exit(3);' '*(volatile int *)8 = 1;'; do
        subject gcc --coverage "if (one) one++; $ending"
        "$OMPACT" check dev.so --filter destroy.null --exclude '*hbw' >stdout || true
        gcov -t ./*.gcda >counts
        has counts '^ +[0-9]+\*?: +5:'
    done
}

run_tests
