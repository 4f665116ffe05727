/*
 *     compare TRACE SOCKETS GENERATED OMPACT OPTION...
 *
 * Runs each program of a guest's trace in the emulation, and holds the two to each other. It
 * prints the programs that differ or are left out, and the totals. The status is 1 if any differs.
 */
#include "harness/base/child.h"
#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "suites/self/kernel/trace.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { TOLERANCE_PERCENT = 5, NEAR_PERCENT = 10, STRAY_PAGES = 4, SECONDS_PER_PROGRAM = 120 };
enum { TOLERATED_PAGES = CAPACITY_PAGES * TOLERANCE_PERCENT / 100 };
enum { NEAR_PAGES = CAPACITY_PAGES * NEAR_PERCENT / 100 };
enum { KERNELS_OWN_PAGES = 32 }; /* What fork, exec or a pipe may take of a node. */
enum { TRACE = 1, SOCKETS, GENERATED, OMPACT };

struct line {
    char *text;
    char *words;
    long counts[BIN_COUNT];
    size_t count_count;
    long rooms[SOCKETS_MAX];
    size_t room_count;
};

struct trace {
    struct line *lines;
    size_t count;
};

/* How far two traces go together. */
struct match {
    size_t real; /* The first line of each that differs. */
    size_t emulated;
    bool has_filled;    /* Some HBW node, in the guest. */
    bool is_late;       /* A process that was to be killed took further steps. */
    bool leans_on_fill; /* Some count is within 5% only of the capacity. */
};

struct totals {
    size_t programs, lines, killed, filled, late, leaning, left_out, different;
};

static size_t read_numbers(char *words, char mark, long numbers[], size_t most)
{
    char *at = strstr(words, (char[]){ ' ', mark, ' ', '\0' });
    size_t count = 0;

    if (at == NULL)
        return 0;
    *at = '\0';
    for (at += 2; count < most && *at != '\0'; count++)
        numbers[count] = strtol(at, &at, 10);
    return count;
}

static void add_line(struct trace *trace, const char *text)
{
    struct line *line = APPEND(trace->lines, trace->count);

    line->text = xstrdup(text);
    line->words = xstrdup(text);
    line->room_count = read_numbers(line->words, '#', line->rooms, SOCKETS_MAX);
    line->count_count = read_numbers(line->words, '|', line->counts, BIN_COUNT);
}

static void trace_free(struct trace *trace)
{
    for (size_t i = 0; i < trace->count; i++) {
        free(trace->lines[i].text);
        free(trace->lines[i].words);
    }
    free(trace->lines);
    *trace = (struct trace){ 0 };
}
#define AUTO_TRACE __attribute__((cleanup(trace_free)))

static struct trace emulate(char **argv, const char *seed, long capacity_pages)
{
    AUTO_STRINGS struct strings command = { 0 };
    AUTO_TEXT struct text output = { 0 };
    struct trace trace = { 0 };

    for (char **word = &argv[OMPACT]; *word != NULL; word++)
        strings_add(&command, *word);
    strings_printf(&command, "--hbw=%ld", capacity_pages * PAGE_BYTES);
    strings_add(&command, "--output=/dev/null");
    strings_add(&command, "--");
    strings_add(&command, argv[GENERATED]);
    strings_add(&command, argv[SOCKETS]);
    strings_add(&command, seed);

    const int status = child_capture(command.items, SECONDS_PER_PROGRAM, &output);
    text_printf(&output, "p ended: status %d\n",
                status < 0 ? -1 : child_ending_of(status).exit_status);

    struct lines lines = { .rest = output.bytes };
    for (const char *line; (line = lines_next(&lines)) != NULL;) {
        if (*line == 'p')
            add_line(&trace, line);
    }
    return trace;
}

static bool is_kill(const struct line *line)
{
    return strstr(line->words, " ended: status 137") != NULL;
}

static bool is_failure_for_room(const struct line *line)
{
    const char *error = strstr(line->words, ": error ");
    const long number = error != NULL ? strtol(error + strlen(": error "), NULL, 10) : 0;

    return is_kill(line) || number == ENOMEM || number == EIO;
}

static bool has_less_room(const struct line *line, long pages)
{
    for (size_t i = 0; i < line->room_count; i++) {
        if (line->rooms[i] < pages)
            return true;
    }
    return false;
}

/* Which of two threads meets the full node, and spills to its own, is a race in the kernel too. */
static void join_ordinary_nodes(struct line *line)
{
    line->counts[0] += line->counts[1];
    line->counts[1] = 0;
}

/* Where a node has filled, what spills is a difference, and has the error of the capacity. */
static bool figures_agree(struct line *real, struct line *emulated, struct match *match)
{
    if (real->room_count > 1 && has_less_room(real, NEAR_PAGES) &&
        strstr(real->words, "side by side")) {
        join_ordinary_nodes(real);
        join_ordinary_nodes(emulated);
    }
    for (size_t i = 0; i < real->count_count; i++) {
        const long gap = labs(real->counts[i] - emulated->counts[i]);

        if (gap <= STRAY_PAGES ||
            100 * gap <= TOLERANCE_PERCENT * MAX(real->counts[i], emulated->counts[i]))
            continue;
        if (!match->has_filled || gap > TOLERATED_PAGES)
            return false;
        match->leans_on_fill = true;
    }
    for (size_t i = 0; i < emulated->room_count; i++) {
        if (labs(real->rooms[i] - emulated->rooms[i]) > TOLERATED_PAGES)
            return false;
    }
    return true;
}

/* The model kills at its next look. No process may live to count its pages. */
static bool is_step_before_kill(const struct line *kill, const struct line *emulated)
{
    const size_t name_length = strcspn(kill->words, " ");
    const bool is_ending = strstr(emulated->words, " ended: ") != NULL;

    /* It is the process that tells of its children's ends. */
    return is_kill(kill) && emulated->count_count == 0 && emulated->room_count == 0 &&
           strncmp(kill->words, emulated->words, name_length) == 0 &&
           emulated->words[name_length] == (is_ending ? '.' : ' ');
}

static struct match match_of(const struct trace *real, const struct trace *emulated,
                             bool with_figures)
{
    struct match match = { 0 };

    for (; match.real < real->count && match.emulated < emulated->count; match.emulated++) {
        struct line *ours = &emulated->lines[match.emulated];
        struct line *theirs = &real->lines[match.real];

        if (is_step_before_kill(theirs, ours)) {
            match.is_late = true;
            continue;
        }
        match.has_filled |= has_less_room(theirs, NEAR_PAGES) || is_kill(theirs);
        if (strcmp(ours->words, theirs->words) != 0 ||
            (with_figures && !figures_agree(theirs, ours, &match)))
            break;
        match.real++;
    }
    return match;
}

/*
 * Whether the step leaves a bound thread on a full node. The kernel may then live on its reserve,
 * or die for want of a page table, and the model has neither.
 */
static bool is_bound_to_full_node(char **argv, const char *seed, const struct trace *real,
                                  size_t at)
{
    setenv(BOUND_ROOMS_VARIABLE, "yes", 1);
    AUTO_TRACE struct trace other = emulate(argv, seed, CAPACITY_PAGES);
    unsetenv(BOUND_ROOMS_VARIABLE);

    const struct trace before = { real->lines, at };
    const size_t next = match_of(&before, &other, false).emulated;
    if (next == 0 || next >= other.count || other.lines[next - 1].room_count == 0)
        return false;
    if (!is_kill(&real->lines[at]))
        return has_less_room(&real->lines[at], KERNELS_OWN_PAGES);
    /* To ask takes a page of stack, which can be the fatal one. */
    return has_less_room(&other.lines[next], KERNELS_OWN_PAGES) || is_kill(&other.lines[next]);
}

/*
 * Either the node was full already, and the kernel served from its reserve or had no page for its
 * own needs, or a node of a slightly different size changes a result of the model's up to here.
 * Figures alone are never excused.
 */
static bool is_near_capacity(char **argv, const char *seed, const struct trace *real,
                             const struct line *ours, size_t at)
{
    const struct line *theirs = &real->lines[at];

    if (strcmp(ours->words, theirs->words) == 0)
        return false;
    if (is_failure_for_room(ours) && !is_failure_for_room(theirs) && at > 0 &&
        has_less_room(theirs - 1, NEAR_PAGES))
        return true;
    if (is_kill(theirs) && at > 0 && has_less_room(theirs - 1, KERNELS_OWN_PAGES))
        return true;
    if ((is_kill(theirs) || is_kill(ours)) && is_bound_to_full_node(argv, seed, real, at))
        return true;
    for (long side = -1; side <= 1; side += 2) {
        AUTO_TRACE struct trace other = emulate(argv, seed, CAPACITY_PAGES + side * NEAR_PAGES);

        if (match_of(real, &other, false).real != at)
            return true;
    }
    return false;
}

static void judge(struct totals *totals, char **argv, const char *seed, const struct trace *real)
{
    AUTO_TRACE struct trace emulated = emulate(argv, seed, CAPACITY_PAGES);
    const struct match match = match_of(real, &emulated, true);
    bool has_kill = false;

    totals->programs++;
    totals->lines += match.real;
    if (match.real < real->count) {
        const struct line *ours = &emulated.lines[MIN(match.emulated, emulated.count - 1)];
        const bool is_near = is_near_capacity(argv, seed, real, ours, match.real);

        printf("program %s %s at line %zu\n  kernel: %s\n  model:  %s\n", seed,
               is_near ? "is left out" : "differs", match.real + 1, real->lines[match.real].text,
               ours->text);
        *(is_near ? &totals->left_out : &totals->different) += 1;
        return;
    }
    for (size_t i = 0; i < real->count; i++)
        has_kill |= is_kill(&real->lines[i]);
    totals->killed += has_kill;
    totals->filled += match.has_filled;
    totals->late += match.is_late;
    totals->leaning += match.leans_on_fill;
}

static void print_totals(const struct totals *totals)
{
    printf("%zu programs, %zu lines compared: %zu agree, %zu are left out, %zu differ\n",
           totals->programs, totals->lines, totals->programs - totals->left_out - totals->different,
           totals->left_out, totals->different);
    printf("Of those that agree, %zu filled a node, and %zu had a process killed (%zu some steps "
           "late).\nIn %zu, a count after the filling was within 5%% only of the capacity.\n",
           totals->filled, totals->killed, totals->late, totals->leaning);
}

int main(int argc, char **argv)
{
    static const char HEADING[] = "program ";
    AUTO_TEXT struct text content = { 0 };
    struct totals totals = { 0 };
    struct trace real = { 0 };
    const char *seed = NULL;
    char *error = NULL;

    setvbuf(stdout, NULL, _IOLBF, 0);
    if (argc <= OMPACT || !file_read(argv[TRACE], GIB, &content, &error) || content.length == 0)
        give_up(EXIT_BAD_INPUT, "%s", error != NULL ? error : "compare needs a trace and commands");

    struct lines lines = { .rest = content.bytes };
    for (const char *line; (line = lines_next(&lines)) != NULL;) {
        if (starts_with(line, HEADING))
            seed = line + strlen(HEADING);
        else if (seed != NULL)
            add_line(&real, line);
        if (seed != NULL && starts_with(line, "p ended: ")) {
            judge(&totals, argv, seed, &real);
            trace_free(&real);
            seed = NULL;
        }
    }
    trace_free(&real);
    if (seed != NULL)
        give_up(EXIT_BAD_INPUT, "the trace ends inside program %s", seed);
    print_totals(&totals);
    return totals.different > 0;
}
