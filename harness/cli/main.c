/* Picks the subcommand. */
#include "harness/cli/command.h"
#include "harness/cli/help.h"
#include "harness/runner/worker/worker.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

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
        help_print_overview(stderr);
        return EXIT_BAD_INPUT;
    }
    if (strcmp(argv[1], "worker") == 0)
        return worker_main(argc - 1, argv + 1);
    if (is_one_of(argv[1], "--version", "version")) {
        puts("ompact " OMPACT_VERSION);
        help_exit();
    }
    if (is_one_of(argv[1], "--help", "-h") || strcmp(argv[1], "help") == 0) {
        if (argc > 2)
            help_print_command(command_named(argv[2]));
        else
            help_print_overview(stdout);
        help_exit();
    }
    return command_named(argv[1])->run(argc - 1, argv + 1);
}
