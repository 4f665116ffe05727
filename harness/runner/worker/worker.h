/* The long-lived worker: it forks each job's process and sees it to its end. */
#ifndef HARNESS_RUNNER_WORKER_WORKER_H
#define HARNESS_RUNNER_WORKER_WORKER_H

/* The hidden subcommand that the runner starts. */
int worker_main(int argc, char **argv);

#endif
