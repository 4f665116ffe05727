/* macros [MISTAKE]: uses the ledger before main, in it, in a child, and after exit. */
#include <ompact/ledger.h>

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char *early;

__attribute__((constructor)) static void before_main(void)
{
    early = ompact_malloc(10);
}

__attribute__((destructor)) static void after_exit(void)
{
    ompact_free(ompact_realloc(early, 20));
}

int main(int argc, char **argv)
{
    const char *mistake = argc > 1 ? argv[1] : "";
    char *block = ompact_calloc(3, 100); /* allocation */
    char *adopted = strdup("text");

    ompact_adopt(adopted, strlen(adopted) + 1);
    ompact_free(adopted);
    free(ompact_memalign(64, 64));
    ompact_ledger_set_handler(NULL, NULL);
    if (fork() == 0)
        exit(0);
    wait(NULL);

    if (strcmp(mistake, "leak") == 0)
        return 0;
    ompact_free(strcmp(mistake, "inside") == 0 ? block + 1 : block); /* first */
    if (strcmp(mistake, "twice") == 0)
        ompact_free(block); /* second */
    return ompact_ledger_report(NULL) > 1;
}
