/* Steps that start threads, processes and images. */
#include "suites/self/kernel/generated/generated.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_NAME = 5, CHILD_STEPS = 10, THREAD_STEPS = 6 };

/* A process hands the turn to another with a byte, and waits for one. */
struct child {
    pid_t pid;
    int turns;
    struct program program;
};

static struct child waiting;

pid_t waiting_child(void)
{
    return waiting.pid;
}

void pin_to(unsigned socket)
{
    cpu_set_t set;

    CPU_ZERO(&set);
    CPU_SET(socket, &set);
    require(program.sockets == 1 || sched_setaffinity(0, sizeof(set), &set) == 0, "pin a thread");
}

void step_pin(void)
{
    const unsigned socket = (unsigned)below(program.sockets);

    say("run on socket %u", socket);
    pin_to(socket);
}

static pthread_t start_thread(void *(*body)(void *), void *argument)
{
    pthread_t thread;

    errno = pthread_create(&thread, NULL, body, argument);
    require(errno == 0, "start a thread");
    return thread;
}

static void *take_thread_steps(void *unused)
{
    take_steps(1 + (unsigned)below(THREAD_STEPS));
    return unused;
}

void step_thread(void)
{
    say("start a thread");
    end_line();
    pthread_join(start_thread(take_thread_steps, NULL), NULL);
    say("join it");
}

struct member {
    unsigned socket;
    struct span share;
};

static void *write_share(void *argument)
{
    const struct member *member = argument;

    pin_to(member->socket);
    span_write(member->share);
    return NULL;
}

/* Which pages spill depends on the race, so the memory is counted as a whole, and then goes. */
void step_team(void)
{
    static struct area area;
    const size_t pages = choose_size();
    const size_t split = below(pages);
    struct member members[] = { { 0, { &area, 0, split } },
                                { program.sockets - 1, { &area, split, pages - split } } };
    void *start =
        mmap(NULL, pages * PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    require(start != MAP_FAILED, "map");
    area_open(&area, AREA_PRIVATE, start, pages);
    say("write %zu and %zu side by side", split, pages - split);

    const pthread_t first = start_thread(write_share, &members[0]);
    pthread_join(start_thread(write_share, &members[1]), NULL);
    pthread_join(first, NULL);
    count_span((struct span){ &area, 0, pages });
    end_line();
    munmap(start, pages * PAGE_BYTES);
}

static struct program program_of_child(void)
{
    static unsigned children;
    struct program child = program;
    const size_t length = strlen(child.name);

    snprintf(child.name + length, sizeof(child.name) - length, ".%c", 'a' + children++ % 26);
    child.random.state = random_next(&program.random);
    child.steps_left = 1 + (unsigned)below(CHILD_STEPS);
    return child;
}

static void reap(struct child *child)
{
    int status = 0;

    require(waitpid(child->pid, &status, 0) == child->pid, "wait");
    say_ending(child->program.name, status);
    close(child->turns);
    child->pid = 0;
}

static bool await_turn(int turns)
{
    char byte;

    return read(turns, &byte, 1) == 1;
}

static void give_turn(int turns)
{
    send(turns, "", 1, MSG_NOSIGNAL);
}

void end_waiting_child(void)
{
    if (waiting.pid == 0)
        return;

    const bool kills = one_in(3);
    say(kills ? "end the child" : "let the child go on");
    end_line();
    if (kills)
        kill(waiting.pid, SIGTERM);
    else
        give_turn(waiting.turns);
    reap(&waiting);
}

static _Noreturn void be_child(const struct child *child, int turns, bool waits)
{
    program = child->program;
    waiting.pid = 0;
    guest_stay_killable();
    take_steps(program.steps_left);
    if (waits) {
        step_count(); /* So that it is not still to be killed while it waits. */
        end_line();
        give_turn(turns);
        if (await_turn(turns))
            take_steps((unsigned)below(CHILD_STEPS));
    }
    if (one_in(2))
        _exit(0);
    exit(0);
}

/* Only the first process leaves a child waiting, since nobody could tell when an orphan ends. */
void step_fork(void)
{
    int ends[2];

    if (waiting.pid != 0 && one_in(2))
        end_waiting_child();
    if (strlen(program.name) >= LONGEST_NAME)
        return;

    struct child child = { .program = program_of_child() };
    const bool waits = waiting.pid == 0 && strlen(program.name) == 1 && one_in(2);
    say("fork %s", child.program.name);
    end_line();
    require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0, "make a socket");
    child.pid = fork();
    require(child.pid >= 0, "fork");
    close(ends[child.pid != 0]);
    if (child.pid == 0)
        be_child(&child, ends[1], waits);
    child.turns = ends[0];
    if (await_turn(child.turns))
        waiting = child;
    else
        reap(&child);
}

void step_exec(void)
{
    end_waiting_child();
    say("exec");
    end_line();
    start_image(&program);
}

void step_spawn(void)
{
    if (strlen(program.name) >= LONGEST_NAME)
        return;

    struct child child = { .turns = -1, .program = program_of_child() };
    say("posix_spawn %s", child.program.name);
    end_line();
    child.pid = spawn_image(&child.program);
    reap(&child);
}
