#include "harness/report/cause.h"

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/base/sanitizer_report.h"
#include "harness/output/layout.h"
#include "harness/output/string_set.h"
#include "harness/report/evidence.h"

#include <ctype.h>
#include <string.h>

enum { RECURSION_FRAMES = 8, LAST_LINES = 2 };

/* The caller frees the part before the mark, or all of it if there is none. */
static char *before(const char *string, const char *mark)
{
    const char *end = strstr(string, mark);

    return end ? xstrndup(string, (size_t)(end - string)) : xstrdup(string);
}

/* Sizes and addresses differ from case to case. A number after ':', '(' or '#' names a place. */
static void add_without_amounts(struct text *out, const char *string)
{
    for (const char *at = string; *at != '\0';) {
        const bool names_place = at > string && strchr(":(#", at[-1]) != NULL;
        const size_t length = isdigit((unsigned char)*at) ? strspn(at, "0123456789abcdefx") : 0;

        if (length > 0 && !names_place)
            text_add(out, "N");
        else
            text_add_bytes(out, at, length > 0 ? length : 1);
        at += length > 0 ? length : 1;
    }
}

/* Each predefined allocator may have code of its own. The default one stands for all allocators. */
static void add_predefined_allocator(struct text *out, const char *expected)
{
    static const char ending[] = "_mem_alloc";
    AUTO_FREE char *call = before(or_empty(expected), ")");
    char *arguments = strchr(call, '(');

    for (char *word; (word = strsep(&arguments, "(, ")) != NULL;) {
        if (ends_with(word, ending) && strcmp(word, "omp_default_mem_alloc") != 0) {
            text_printf(out, " from %s", word);
            return;
        }
    }
}

static void add_wrong_result(struct text *out, const struct result *result, const char *observed)
{
    if (ends_with(observed, " block"))
        text_add(out, "a block");
    else if (ends_with(observed, "NULL"))
        text_add(out, "NULL");
    else
        add_without_amounts(out, observed);
    add_predefined_allocator(out, result->expected);
}

/* Where a stack overflows is a matter of chance, so the frames that repeat stand for it. */
static const char *recursing_frame(const struct strings *stack)
{
    const char *least = NULL;

    for (size_t i = 0; i < stack->count; i++) {
        size_t repeats = 0;

        for (size_t j = i; j < stack->count; j++)
            repeats += strcmp(stack->items[i], stack->items[j]) == 0;
        if (repeats >= RECURSION_FRAMES && (least == NULL || strcmp(stack->items[i], least) < 0))
            least = stack->items[i];
    }
    return least;
}

static void add_place(struct text *out, const struct strings *stack, const char *path)
{
    const char *frame = recursing_frame(stack);

    for (size_t i = 0; frame == NULL && path != NULL && i < stack->count; i++)
        if (strstr(stack->items[i], basename(path)) != NULL)
            frame = stack->items[i];
    if (frame == NULL && stack->count > 0)
        frame = stack->items[0];
    if (frame != NULL) {
        AUTO_FREE char *function = before(frame, " in ");

        text_printf(out, " in %s", function);
    }
}

/* The function in the first frame of a sanitizer's own stack. */
static void add_reported_place(struct text *out, const char *report)
{
    const char *frame = strstr(report, "#0 ");

    if (frame != NULL)
        text_printf(out, " in %.*s", (int)strcspn(frame + strlen("#0 "), " \n"),
                    frame + strlen("#0 "));
}

static void add_last_words(struct text *out, const char *output)
{
    AUTO_FREE char *copy = xstrdup(or_empty(output));
    AUTO_STRINGS struct strings said = { 0 };
    struct lines lines = { .rest = copy };

    for (const char *line; (line = lines_next(&lines)) != NULL;)
        if (*line != '\0')
            strings_add(&said, line);
    for (size_t i = said.count > LAST_LINES ? said.count - LAST_LINES : 0; i < said.count; i++) {
        text_add(out, "; ");
        add_without_amounts(out, said.items[i]);
    }
}

/* A runtime ends itself in one place for every reason, so then its message tells them apart. */
static void add_crash(struct text *out, const struct subject_results *subject,
                      const struct result *result, const char *observed)
{
    AUTO_FREE char *ending = before(observed, " in ");
    const bool ended_itself = strstr(ending, "SIGABRT") != NULL || strstr(ending, "exited") != NULL;
    const bool is_reported = result->output != NULL && sanitizer_report_in(result->output) != NULL;

    /* The same message from the same place is one cause, whichever rule's case met it. */
    if (is_reported || (ended_itself && result->output != NULL && result->stack.count > 0))
        text_free(out);
    text_add(out, ending);
    add_place(out, &result->stack, subject->path);
    if (is_reported && result->stack.count == 0)
        add_reported_place(out, result->output);
    if (ended_itself && !is_reported)
        add_last_words(out, result->output);
}

char *cause_place(const struct subject_results *subject, const struct result *result)
{
    struct text place = { 0 };

    if (result->stack.count == 0 && !(result->output && sanitizer_report_in(result->output)))
        return NULL;
    /* Of two hangs in one place, the later is not waited for, and so is described otherwise. */
    if (result->failure == FAILURE_HANG)
        add_place(&place, &result->stack, subject->path);
    else
        add_crash(&place, subject, result, evidence_gist(result));
    return text_take(&place);
}

static char *name_of_cause(const struct subject_results *subject, const struct result *result)
{
    if (result->cause != NULL)
        return xstrdup(result->cause);

    const struct rule *rule = rule_find(result->rule);
    AUTO_FREE char *observed = before(evidence_gist(result), " (in "); /* As --repeat adds. */
    struct text name = { 0 };

    text_printf(&name, "%s: ", result->rule);
    if (result->scenario != NULL) {
        /* A shrunk scenario already stands for all that share its cause. */
        text_add_bytes(&name, result->case_name, strcspn(result->case_name, "@"));
    } else if (rule == NULL || rule->has_no_case) {
        /* The rule does not say what went wrong: only the place and the symptom do. */
        text_printf(&name, "%s%s%s", observed, result->where ? " at " : "",
                    result->where ? result->where : "");
    } else if (result->failure == FAILURE_CRASH) {
        add_crash(&name, subject, result, observed);
    } else if (result->failure == FAILURE_HANG || result->failure == FAILURE_LEAK) {
        text_add(&name, failure_names[result->failure]);
    } else {
        add_wrong_result(&name, result, observed);
    }
    return text_take(&name);
}

static bool is_same_case(const struct result *one, const struct result *other)
{
    return strncmp(one->case_name, other->case_name, strcspn(one->case_name, "@") + 1) == 0;
}

/* A crash that ruined its own stack goes with one that is the same in all but having a place. */
static const char *cause_with_place(const struct subject_results *subject,
                                    const struct result *result)
{
    AUTO_FREE char *start = format_string("%s in ", result->cause);

    for (size_t i = 0; i < subject->result_count; i++) {
        const struct result *other = &subject->results[i];

        if (other->cause != NULL && other->stack.count > 0 && starts_with(other->cause, start))
            return other->cause;
    }
    return NULL;
}

/* A wrong result that is like no other goes with that of the same case in an earlier setting. */
static const char *cause_in_other_setting(const struct subject_results *subject,
                                          const struct result *result)
{
    const char *cause = NULL;

    for (const struct result *other = subject->results;
         other < subject->results + subject->result_count; other++) {
        if (other == result || other->cause == NULL)
            continue;
        if (strcmp(other->cause, result->cause) == 0)
            return NULL;
        if (other < result && other->failure == result->failure &&
            strcmp(other->rule, result->rule) == 0 && is_same_case(other, result))
            cause = other->cause;
    }
    return cause;
}

static void join_strays(struct subject_results *subject)
{
    for (size_t i = 0; i < subject->result_count; i++) {
        struct result *result = &subject->results[i];
        const char *cause = NULL;

        if (result->cause == NULL || result->scenario != NULL)
            continue;
        if (result->failure == FAILURE_CRASH && result->stack.count == 0)
            cause = cause_with_place(subject, result);
        else if (result->failure == FAILURE_WRONG_RESULT)
            cause = cause_in_other_setting(subject, result);
        if (cause != NULL) {
            free(result->cause);
            result->cause = xstrdup(cause);
        }
    }
}

void results_name_causes(struct results *results)
{
    for (size_t s = 0; s < results->subject_count; s++) {
        for (size_t i = 0; i < results->subjects[s].result_count; i++) {
            struct result *result = &results->subjects[s].results[i];

            if (result->verdict == VERDICT_FAIL && result->cause == NULL)
                result->cause = name_of_cause(&results->subjects[s], result);
        }
        /* One shard of several leaves this to their merging, which sees all failures. */
        if (results->shard.count <= 1)
            join_strays(&results->subjects[s]);
    }
}

static size_t count_lines(const char *string)
{
    size_t count = 0;

    for (; string != NULL && (string = strchr(string, '\n')) != NULL; string++)
        count++;
    return count;
}

/* Another runtime may refuse such an allocator, and then its program shows nothing there. */
static bool needs_special_memory(const struct result *result)
{
    return result->given != NULL && (strstr(result->given, constant_name(SPACE_HIGH_BW)) != NULL ||
                                     strstr(result->given, constant_name(SPACE_LARGE_CAP)) != NULL);
}

/* One that a plain program shows is simpler than one that needs ompact. */
static bool is_simpler(const struct result *one, const struct result *other)
{
    if (result_is_unexpected(one) != result_is_unexpected(other))
        return result_is_unexpected(one);
    if (one->strength != other->strength)
        return one->strength < other->strength;
    if (one->failure == FAILURE_CRASH && (one->stack.count == 0) != (other->stack.count == 0))
        return one->stack.count > 0;
    if ((one->program == NULL) != (other->program == NULL))
        return one->program != NULL;
    if (needs_special_memory(one) != needs_special_memory(other))
        return needs_special_memory(other);
    return count_lines(one->program) < count_lines(other->program);
}

static void add_failure(struct cause *cause, const struct result *result)
{
    const size_t size = sizeof(const struct result *);

    cause->failures = array_grown(cause->failures, cause->failure_count, size);
    cause->failures[cause->failure_count++] = result;
    if (is_simpler(result, cause->failures[0])) {
        memmove(cause->failures + 1, cause->failures, (cause->failure_count - 1) * size);
        cause->failures[0] = result;
    }
}

struct causes causes_of(const struct subject_results *subject)
{
    AUTO_NAMES struct names names = { 0 };
    struct causes causes = { 0 };

    for (enum strength strength = STRENGTH_MUST; strength <= STRENGTH_INFO; strength++) {
        for (size_t i = 0; i < subject->result_count; i++) {
            const struct result *result = &subject->results[i];
            if (result->verdict != VERDICT_FAIL || result->strength != strength)
                continue;

            AUTO_FREE char *name = name_of_cause(subject, result);
            const size_t number = names_add(&names, name);
            add_failure(number >= causes.count ? APPEND(causes.items, causes.count)
                                               : &causes.items[number],
                        result);
        }
    }
    return causes;
}

void causes_free(struct causes *causes)
{
    for (size_t i = 0; i < causes->count; i++)
        free(causes->items[i].failures);
    free(causes->items);
    *causes = (struct causes){ 0 };
}

char *cause_describe(const struct cause *cause)
{
    const struct result *result = cause->failures[0];
    AUTO_TEXT struct text line = { 0 };

    if (result->failure == FAILURE_WRONG_RESULT && result->expected != NULL) {
        AUTO_FREE char *claim = before(result->expected, ", because ");

        text_printf(&line, "expected %s; observed ", claim);
    }
    text_add(&line, *evidence_gist(result) != '\0' ? evidence_gist(result) : "it fails");
    return printable_name(line.bytes);
}
