#include "harness/judge/replay_sources.h"

#include "harness/base/memory.h"
#include "harness/scenario/format/format.h"

#include <dirent.h>
#include <string.h>

static void add_file(struct replay_sources *sources, const char *path)
{
    const char *base = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    const size_t suffix = ends_with(base, SCENARIO_SUFFIX) ? strlen(SCENARIO_SUFFIX) : 0;
    struct replay_source *source = APPEND(sources->items, sources->count);
    char *error = NULL;

    if (!scenario_read(path, &source->scenario, &error))
        give_up(EXIT_BAD_INPUT, "%s", error);
    source->path = xstrdup(path);
    source->name = format_string("replay/%.*s", (int)(strlen(base) - suffix), base);
}

static int is_scenario(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && ends_with(entry->d_name, SCENARIO_SUFFIX);
}

static void add_file_or_folder(struct replay_sources *sources, const char *path)
{
    struct dirent **entries;
    const int count = scandir(path, &entries, is_scenario, alphasort);

    if (count < 0) {
        add_file(sources, path);
        return;
    }
    if (count == 0)
        give_up(EXIT_BAD_INPUT, "there is no *" SCENARIO_SUFFIX " file in %s", path);
    for (int i = 0; i < count; i++) {
        AUTO_FREE char *file =
            format_string("%s%s%s", path, ends_with(path, "/") ? "" : "/", entries[i]->d_name);

        add_file(sources, file);
        free(entries[i]);
    }
    free(entries);
}

static void add_text(struct replay_sources *sources, const char *text)
{
    struct replay_source *source = APPEND(sources->items, sources->count);
    AUTO_FREE char *lines = xstrdup(text);
    char *error = NULL;

    for (char *at = lines; (at = strchr(at, ';')) != NULL;)
        *at = '\n';
    if (!scenario_parse(lines, "--text", &source->scenario, &error))
        give_up(EXIT_BAD_INPUT, "%s", error);
    source->name = xstrdup("replay/text");
}

struct replay_sources replay_sources_read(const struct replay_options *options)
{
    struct replay_sources sources = { 0 };

    if (options->text != NULL)
        add_text(&sources, options->text);
    else
        add_file_or_folder(&sources, options->path);
    return sources;
}

void replay_sources_free(struct replay_sources *sources)
{
    for (size_t i = 0; i < sources->count; i++) {
        free(sources->items[i].path);
        free(sources->items[i].name);
        scenario_free(&sources->items[i].scenario);
    }
    free(sources->items);
}
