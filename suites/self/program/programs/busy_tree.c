/* Eight grandchildren share one processor. Each needs it for a tenth of a second, or for ever. */
#include <sched.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { GRANDCHILDREN = 8 };

static void keep_to_one_processor(void)
{
    cpu_set_t one;

    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
}

int main(int argc, char **argv)
{
    (void)argv;
    keep_to_one_processor();
    if (fork() == 0) {
        for (int i = 0; i < GRANDCHILDREN; i++) {
            if (fork() == 0) {
                while (argc > 1 || clock() < CLOCKS_PER_SEC / 10)
                    continue;
                _exit(0);
            }
        }
    }
    while (wait(NULL) > 0)
        continue;
    return 0;
}
