/*
 * The programs that are files. A comment in each lists the probes of its syntax after "Needs:",
 * and may name its control after "Rests on:". By default that is TOPIC.allocator/named.
 */
#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/base/path.h"
#include "harness/case/compiled/program.h"

#include <dirent.h>
#include <string.h>
#include <unistd.h>

#define SOURCE_SIZE_MAX MIB

static char *path_of(const char *relative)
{
    AUTO_FREE char *folder = path_in_tree("lib/ompact/compiled");

    return format_string("%s/%s", folder, relative);
}

static struct text read_source(const char *relative)
{
    AUTO_FREE char *path = path_of(relative);
    struct text content;
    char *error = NULL;

    if (!file_read_text(path, SOURCE_SIZE_MAX, &content, &error))
        give_up(EXIT_HARNESS_BROKE, "%s", error);
    return content;
}

char *read_program(const char *relative)
{
    AUTO_TEXT struct text source = read_source(relative);
    struct text whole = { 0 };

    for (char *rest = source.bytes, *line;
         (line = strsep(&rest, "\n")) != NULL && (rest || *line);) {
        char *name = strstr(line, "include") ? strstr(line, "../") : NULL;
        if (name == NULL) {
            text_printf(&whole, "%s\n", line);
            continue;
        }

        name[strcspn(name, "\"'")] = '\0';
        AUTO_TEXT struct text shared = read_source(name + strlen("../"));
        text_add(&whole, shared.bytes);
    }
    return text_take(&whole);
}

/* C++ makes do with the C file, unless it has one of its own. */
static char *read_for(const struct toolchain *toolchain, const char *folder, const char *name)
{
    const enum language language = toolchain->compiler.language;
    AUTO_FREE char *own = format_string("%s/%s%s", folder, name, language_ending(language));
    AUTO_FREE char *in_c = format_string("%s/%s.c", folder, name);
    AUTO_FREE char *path = path_of(own);

    return read_program(access(path, F_OK) == 0 ? own : in_c);
}

char *read_probe(const struct toolchain *toolchain, const char *name)
{
    return read_for(toolchain, "probes", name);
}

char *read_control(const struct toolchain *toolchain, const char *name)
{
    return read_for(toolchain, "controls", name);
}

/* The C programs are C++ as well, unless they say otherwise. */
static bool suits(const struct toolchain *toolchain, const char *file)
{
    if (toolchain == NULL)
        return file[0] != '.';

    const enum language language = toolchain->compiler.language;
    return ends_with(file, language_ending(language)) ||
           (language == LANGUAGE_CXX && ends_with(file, ".c") && !ends_with(file, "_in_c.c"));
}

/* The names of a rule's files for that compiler, in order. */
static struct strings files_of(const struct rule *rule, const struct toolchain *toolchain)
{
    AUTO_FREE char *folder = path_of(rule->id);
    struct strings files = { 0 };
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, alphasort);

    for (int i = 0; i < count; i++) {
        if (suits(toolchain, entries[i]->d_name))
            strings_add(&files, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return files;
}

static struct strings words_after(const char *code, const char *label)
{
    const char *at = strstr(code, label);
    AUTO_FREE char *line =
        at ? xstrndup(at + strlen(label), strcspn(at + strlen(label), "*\n")) : NULL;
    struct strings words = { 0 };

    for (char *rest = line, *word; (word = strsep(&rest, " ")) != NULL;)
        if (*word != '\0')
            strings_add(&words, word);
    return words;
}

static void add_file(struct compiled_suite *suite, struct toolchain *toolchain,
                     const struct rule *rule, const char *file)
{
    AUTO_FREE char *relative = format_string("%s/%s", rule->id, file);
    struct piece piece = { .toolchain = toolchain, .code = read_program(relative) };
    AUTO_STRINGS struct strings needs = words_after(piece.code, "Needs:");
    AUTO_FREE char *routines = read_probe(toolchain, "routines");

    strings_add(&piece.probes, routines);
    piece.dialect.has_target = strstr(piece.code, "omp target") != NULL;
    for (size_t i = 0; i < needs.count; i++) {
        AUTO_FREE char *probe = read_probe(toolchain, needs.items[i]);

        piece.dialect.is_recent |= strstr(probe, "Since OpenMP 5.") != NULL;
        strings_add(&piece.probes, probe);
    }
    piece.eager_probes = piece.probes.count;
    suite_add_program(suite, (struct compiled_program){
                                 .rule = rule,
                                 .name = xstrndup(file, strcspn(file, ".")),
                                 .piece = suite_add_piece(suite, piece),
                                 .where = format_string("suites/compiled/%s", relative),
                             });
}

static void find_control(struct compiled_program *program, const struct compiled_program *among)
{
    const char *id = program->rule->id;
    AUTO_STRINGS struct strings wanted = words_after(program->piece->code, "Rests on:");

    strings_printf(&wanted, "%.*s.allocator/named", (int)strcspn(id, "."), id);
    for (; among != NULL; among = among->next) {
        AUTO_FREE char *name = format_string("%s/%s", among->rule->id, among->name);

        if (among != program && strcmp(name, wanted.items[0]) == 0)
            program->control = among;
    }
}

const struct compiled_program *add_setup_program(struct compiled_suite *suite,
                                                 struct toolchain *toolchain)
{
    const struct piece piece = { .toolchain = toolchain,
                                 .code = read_control(toolchain, "routines") };

    return suite_add_program(suite,
                             (struct compiled_program){ .piece = suite_add_piece(suite, piece) });
}

void add_written_programs(struct compiled_suite *suite, struct toolchain *toolchain)
{
    struct compiled_program *const *first = suite->next_program;

    for (size_t i = 0; i < rule_count(); i++) {
        AUTO_STRINGS struct strings files = files_of(rule_at(i), toolchain);

        if (toolchain == NULL && (files.count > 0 || rule_at(i) == rule_of(RULE_TARGET_CLAUSE)))
            suite_add_program(suite, (struct compiled_program){ .rule = rule_at(i) });
        for (size_t j = 0; toolchain != NULL && j < files.count; j++)
            add_file(suite, toolchain, rule_at(i), files.items[j]);
    }
    for (struct compiled_program *one = *first; toolchain != NULL && one != NULL; one = one->next)
        find_control(one, *first);
}
