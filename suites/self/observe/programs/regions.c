/* Uses regions in two processes, and is killed inside one. */
#include <ompact/region.h>

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void)
{
    ompact_region_start("solve");
    for (int step = 0; step < 3; step++) {
        ompact_region_start("<step>");
        free(malloc(1000));
        ompact_region_stop();
    }
    if (fork() == 0) {
        ompact_region_start("child");
        free(malloc(50));
        _exit(0);
    }
    wait(NULL);
    ompact_region_stop();
    ompact_region_start("write");
    return raise(SIGKILL);
}
