#include <sys/wait.h>
#include <unistd.h>

enum { CARRIED_ON = 42 };

static inline int status_of_child(void (*declare)(omp_allocator_handle_t), int fill_pool)
{
    int status = 0;
    const pid_t child = fork();

    if (child == 0) {
        const omp_allocator_handle_t allocator = make_allocator(16, POOL);

        if (fill_pool)
            require(omp_alloc(WITH_SPARE, allocator) && !fits(VARIABLE, allocator),
                    "the pool does not fill");
        declare(allocator);
        _exit(CARRIED_ON);
    }
    require(child > 0 && waitpid(child, &status, 0) == child, "cannot start a process");
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

/* `declare` asks for a VARIABLE, and exits with CARRIED_ON as soon as it is in scope. */
static inline void expect_end_when_full(void (*declare)(omp_allocator_handle_t))
{
    require(status_of_child(declare, 0) == CARRIED_ON, "it fails even when the variable fits");

    const int status = status_of_child(declare, 1);
    require(status != 77, "the pool does not fill");
    expect(status != CARRIED_ON,
           "the program ends when a null_fb allocator has no room for a variable",
           "it carried on into the variable's scope");
}
