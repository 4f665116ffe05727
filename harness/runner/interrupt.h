/* Turning SIGINT, SIGTERM and SIGHUP into an orderly stop. runner_interrupted tells of it. */
#ifndef HARNESS_RUNNER_INTERRUPT_H
#define HARNESS_RUNNER_INTERRUPT_H

#include <poll.h>

/* Under nohup, SIGHUP stays ignored. */
void interrupt_catch(void);
void interrupt_release(void);

/* Waits as poll does, but cannot sleep through an interrupt that came just before. */
void interrupt_poll(struct pollfd *sources, nfds_t count);

#endif
