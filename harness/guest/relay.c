#include "harness/guest/relay.h"

#include "harness/base/file.h"
#include "harness/guest/protocol/channel.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

struct relay_state {
    int channel;
    bool started;
    bool wants_input;
    bool signalled;
    bool closed[STDERR_FILENO + 1];

    enum relay_end end;
    int status;
};

static void pass_output(struct relay_state *state, const struct message *message)
{
    const int stream = message->number == STDERR_FILENO ? STDERR_FILENO : STDOUT_FILENO;

    if (state->closed[stream] || write_all(stream, message->bytes, message->length))
        return;
    if (errno != EPIPE)
        complain("cannot pass on the guest's output: %s", strerror(errno));
    state->closed[stream] = true;
    channel_send_number(state->channel, MESSAGE_CLOSED, stream);
}

static void receive_from_guest(struct relay_state *state)
{
    struct message message;

    if (!channel_receive(state->channel, &message)) {
        state->end = state->started ? RELAY_GUEST_DIED : RELAY_NO_BOOT;
        return;
    }
    switch (message.type) {
    case MESSAGE_STARTED:
        state->started = true;
        break;
    case MESSAGE_OUTPUT:
        pass_output(state, &message);
        break;
    case MESSAGE_WANTS_INPUT:
        state->wants_input = true;
        break;
    case MESSAGE_REFUSED:
        complain("in the guest: %.*s", (int)message.length, message.bytes);
        state->end = RELAY_REFUSED;
        break;
    case MESSAGE_ENDED:
        state->end = RELAY_ENDED;
        state->status = message.number;
        break;
    default:
        state->end = RELAY_GUEST_DIED;
    }
}

static void pass_input(struct relay_state *state)
{
    struct message message = { .type = MESSAGE_INPUT };
    const ssize_t got = read(STDIN_FILENO, message.bytes, sizeof message.bytes);

    message.length = got > 0 ? (size_t)got : 0;
    state->wants_input = false;
    channel_send(state->channel, &message);
}

static void pass_signal(struct relay_state *state, int signals)
{
    struct signalfd_siginfo received;

    if (read(signals, &received, sizeof received) != sizeof received)
        return;
    if (!state->started || state->signalled) {
        state->end = RELAY_ENDED;
        state->status = W_EXITCODE(0, (int)received.ssi_signo);
    } else {
        channel_send_number(state->channel, MESSAGE_SIGNAL, (int)received.ssi_signo);
    }
    state->signalled = true;
}

/* Reading a terminal from the background would stop us, for a command that may never read. */
static bool may_read_input(void)
{
    const pid_t foreground = tcgetpgrp(STDIN_FILENO);

    return foreground < 0 || foreground == getpgrp();
}

enum relay_end relay(int channel, int signals, int boot_seconds, int *status)
{
    struct relay_state state = { .channel = channel };

    while (state.end == RELAY_RUNNING) {
        struct pollfd sources[] = {
            { .fd = signals, .events = POLLIN },
            { .fd = channel, .events = POLLIN },
            { .fd = state.wants_input && may_read_input() ? STDIN_FILENO : -1, .events = POLLIN },
        };

        if (poll(sources, COUNT_OF(sources), state.started ? -1 : boot_seconds * 1000) == 0)
            state.end = RELAY_NO_BOOT;
        else if (sources[0].revents)
            pass_signal(&state, signals);
        else if (sources[2].revents)
            pass_input(&state);
        else if (sources[1].revents)
            receive_from_guest(&state);
    }
    *status = state.status;
    return state.end;
}
