/* Picks the subcommand. */
#include "harness/base/spelling.h"
#include "harness/cli/help.h"
#include "harness/runner/worker/worker.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct command *const commands[] = {
    &check_command, &fuzz_command, &replay_command, &report_command,
    &rules_command, &run_command,  &sweep_command,
};

static void print_overview(FILE *stream)
{
    fputs("Usage: ompact COMMAND [OPTIONS]\n\n"
          "Tests OpenMP memory allocators, with the memory under them failing on demand.\n\n"
          "Commands:\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\nExamples:\n"
          "  ompact check ./libomp.so\n"
          "  ompact run --hbw 64M -- ./my-program\n\n"
          "Exit status: 0 as expected, 1 a failure, 2 bad usage or input, 77 nothing could be\n"
          "judged, 99 ompact itself broke. See 'ompact COMMAND --help' and 'ompact --version'.\n",
          stream);
}

/* Exits, with a suggestion, if there is no such command. */
static const struct command *command_named(const char *name)
{
    AUTO_STRINGS struct strings names = { 0 };

    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(commands[i]->name, name) == 0)
            return commands[i];
        strings_add(&names, commands[i]->name);
    }

    const char *closest = closest_word(name, &names);
    if (closest != NULL)
        give_up(EXIT_BAD_INPUT, "unknown command '%s'; did you mean '%s'?", name, closest);
    give_up(EXIT_BAD_INPUT, "unknown %s '%s'; see 'ompact --help'",
            *name == '-' ? "option" : "command", name);
}

/* With one of them closed, the next file that we open would be written to in its place. */
static void open_standard_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDONLY) != stream)
            give_up(EXIT_HARNESS_BROKE, "cannot open /dev/null");
}

static bool is_one_of(const char *word, const char *first, const char *second)
{
    return strcmp(word, first) == 0 || strcmp(word, second) == 0;
}

int main(int argc, char **argv)
{
    open_standard_streams();
    signal(SIGCHLD, SIG_DFL); /* Inherited as ignored, it would rob us of every exit status. */

    if (argc < 2) {
        print_overview(stderr);
        return EXIT_BAD_INPUT;
    }
    if (strcmp(argv[1], "worker") == 0)
        return worker_main(argc - 1, argv + 1);
    signal(SIGXFSZ, SIG_IGN); /* Past `ulimit -f`, a write then fails, and we can say so. */
    if (is_one_of(argv[1], "--version", "version")) {
        puts("ompact " OMPACT_VERSION);
        help_exit();
    }
    if (is_one_of(argv[1], "--help", "-h") || strcmp(argv[1], "help") == 0) {
        if (argc > 2)
            help_print_command(command_named(argv[2]));
        else
            print_overview(stdout);
        help_exit();
    }
    return command_named(argv[1])->run(argc - 1, argv + 1);
}
