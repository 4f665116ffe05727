#include "harness/case/compiled/piece.h"

#include "harness/base/memory.h"
#include "harness/runner/runner.h"
#include "harness/subject/library_file.h"

#include <string.h>

struct batch {
    struct member {
        struct piece *piece;
        size_t first_line;
        size_t last_line;
    } * members;
    size_t count;
};

static void settle(struct build *build, const struct compilation *made, const char *code)
{
    build->state = made->state;
    build->complaint = xstrdup(made->complaint);
    build->culprit = made->state == BUILD_CRASHED ? xstrdup(code) : NULL;
}

/* Tries the first so many, and goes by what is known of the others. */
static bool passes_probes(struct piece *piece, size_t level, size_t count)
{
    for (size_t i = 0; i < piece->probes.count; i++) {
        const char *probe = piece->probes.items[i];
        if (i >= count && !toolchain_refused(piece->toolchain, probe))
            continue;

        const struct compilation *answer = toolchain_probe(piece->toolchain, probe, piece->dialect);
        if (answer->state != BUILD_DONE) {
            settle(&piece->builds[level], answer, probe);
            return false;
        }
    }
    return true;
}

static size_t count_lines(const char *text)
{
    size_t count = 0;

    for (; (text = strchr(text, '\n')) != NULL; text++)
        count++;
    return count;
}

static char *join(struct batch batch)
{
    const char *prelude = batch.members[0].piece->prelude;
    struct text code = { 0 };

    text_add(&code, prelude ? prelude : "");
    size_t line = count_lines(code.bytes);
    for (size_t i = 0; i < batch.count; i++) {
        struct member *member = &batch.members[i];

        text_add(&code, member->piece->code);
        member->first_line = line + 1;
        member->last_line = line += count_lines(member->piece->code);
    }
    if (batch.members[0].piece->dialect.has_target)
        text_add(&code, batch.members[0].piece->toolchain->device_test);
    return text_take(&code);
}

static void hand_out(struct batch batch, size_t level, const char *library)
{
    struct library_file file;
    char *error = NULL;

    if (!library_file_read(library, "what the compiler built", &file, &error))
        give_up(EXIT_BAD_INPUT, "--cc: %s", error);
    for (size_t i = 0; i < batch.count; i++)
        batch.members[i].piece->builds[level] = (struct build){
            .state = BUILD_DONE, .library = xstrdup(library), .imports = strings_copy(&file.imports)
        };
    library_file_free(&file);
}

static void build_batch(struct batch batch, size_t level);

/* The lines that the compiler names are only a hint: what is left is halved until it builds. */
static void build_apart(struct batch batch, size_t level, const struct compilation *made)
{
    size_t kept = 0;

    for (size_t i = 0; i < batch.count; i++) {
        struct member member = batch.members[i];

        if (!compilation_names_lines(made, member.first_line, member.last_line) ||
            passes_probes(member.piece, level, SIZE_MAX))
            batch.members[kept++] = member;
    }

    const size_t half = kept + 1 < batch.count ? kept : kept / 2;
    build_batch((struct batch){ batch.members, half }, level);
    build_batch((struct batch){ batch.members + half, kept - half }, level);
}

static void build_batch(struct batch batch, size_t level)
{
    size_t kept = 0;

    for (size_t i = 0; i < batch.count; i++)
        if (passes_probes(batch.members[i].piece, level, batch.members[i].piece->eager_probes))
            batch.members[kept++] = batch.members[i];
    batch.count = kept;
    if (batch.count == 0)
        return;

    struct piece *first = batch.members[0].piece;
    AUTO_FREE char *code = join(batch);
    AUTO_FREE char *library = NULL;
    struct compilation made =
        toolchain_build(first->toolchain, code, first->dialect, level, &library);

    if (made.state == BUILD_DONE) {
        hand_out(batch, level, library);
    } else if (made.state == BUILD_STOPPED || runner_interrupted()) {
        made.state = BUILD_STOPPED;
        for (size_t i = 0; i < batch.count; i++)
            settle(&batch.members[i].piece->builds[level], &made, code);
    } else if (batch.count > 1) {
        build_apart(batch, level, &made);
    } else if (passes_probes(first, level, SIZE_MAX)) {
        if (made.state == BUILD_REJECTED)
            made.state = BUILD_OUR_FAULT;
        settle(&first->builds[level], &made, code);
    }
    compilation_free(&made);
}

static bool go_together(const struct piece *one, const struct piece *other)
{
    return one->batch != NULL && other->batch != NULL && one->toolchain == other->toolchain &&
           strcmp(one->batch, other->batch) == 0;
}

const struct build *piece_build(struct piece *piece, struct piece *all, size_t level)
{
    struct batch batch = { 0 };

    if (piece->builds[level].state != BUILD_UNTRIED)
        return &piece->builds[level];
    for (struct piece *other = all; other != NULL; other = other->next)
        if (other == piece || (other->is_wanted && go_together(piece, other) &&
                               other->builds[level].state == BUILD_UNTRIED))
            APPEND(batch.members, batch.count)->piece = other;
    build_batch(batch, level);
    free(batch.members);
    return &piece->builds[level];
}

void piece_free(struct piece *piece)
{
    for (size_t i = 0; i < LEVELS_MAX; i++) {
        free(piece->builds[i].library);
        free(piece->builds[i].complaint);
        free(piece->builds[i].culprit);
        strings_free(&piece->builds[i].imports);
    }
    strings_free(&piece->probes);
    free(piece->code);
    free(piece->function);
    free(piece->batch);
    free(piece);
}
