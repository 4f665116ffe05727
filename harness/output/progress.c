#include "harness/output/progress.h"

#include "harness/base/clock.h"
#include "harness/base/escape.h"
#include "harness/base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define REDRAW_SECONDS 0.1
#define ERASE_LINE "\r\033[K"

enum { USUAL_COLUMNS = 80 };

static bool is_shown;

/* 0 if the line cannot be redrawn there. */
static size_t terminal_columns(void)
{
    const char *terminal = getenv("TERM");
    struct winsize size;

    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || (terminal && strcmp(terminal, "dumb") == 0))
        return 0;
    return size.ws_col ? size.ws_col : USUAL_COLUMNS;
}

void progress_show(const char *format, ...)
{
    static double last_drawn;
    const double now = clock_seconds();

    if (now - last_drawn < REDRAW_SECONDS)
        return;
    last_drawn = now;

    const size_t columns = terminal_columns();
    if (columns == 0)
        return;

    AUTO_TEXT struct text line = { 0 };
    TEXT_ADD_ARGUMENTS(&line, format);

    AUTO_FREE char *clean = printable(line.bytes);
    const size_t length = strcspn(clean, "\t\n");
    fprintf(stderr, ERASE_LINE "%.*s", (int)(length < columns ? length : columns - 1), clean);
    is_shown = true;
}

void progress_clear(void)
{
    if (is_shown)
        fputs(ERASE_LINE, stderr);
    is_shown = false;
}
