/* Standard input for a program that is run more than once. */
#ifndef HARNESS_PROGRAM_INPUT_H
#define HARNESS_PROGRAM_INPUT_H

struct input_recording {
    int relay; /* A process; 0 if the input is no pipe. */
    int copy;
};

/* If our input is a pipe, keeps a copy of what is read from it between these two calls. */
struct input_recording input_record(void);

/* The copy becomes our input. */
void input_stop_recording(struct input_recording recording);

/* In a supervisor: a file is read from its start, a pipe goes on, and anything else is empty. */
void input_start_over(void);

#endif
