#include "harness/guest/relay.h"

#include "harness/base/file.h"
#include "harness/guest/protocol/channel.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

struct session {
    int channel;
    bool started;
    bool wants_input;
    bool signalled;
    bool closed[STDERR_FILENO + 1];

    bool over;
    enum relay_end end;
    int status;
};

static void finish(struct session *session, enum relay_end end, int status)
{
    session->over = true;
    session->end = end;
    session->status = status;
}

static void pass_output(struct session *session, const struct message *message)
{
    const int stream = message->number == STDERR_FILENO ? STDERR_FILENO : STDOUT_FILENO;

    if (session->closed[stream] || write_all(stream, message->bytes, message->length))
        return;
    if (errno != EPIPE)
        complain("cannot pass on the guest's output: %s", strerror(errno));
    session->closed[stream] = true;
    channel_send_number(session->channel, MESSAGE_CLOSED, stream);
}

static void hear_guest(struct session *session)
{
    struct message message;

    if (!channel_receive(session->channel, &message)) {
        finish(session, session->started ? RELAY_GUEST_DIED : RELAY_NO_BOOT, 0);
        return;
    }
    switch (message.type) {
    case MESSAGE_STARTED:
        session->started = true;
        break;
    case MESSAGE_OUTPUT:
        pass_output(session, &message);
        break;
    case MESSAGE_WANTS_INPUT:
        session->wants_input = true;
        break;
    case MESSAGE_REFUSED:
        complain("in the guest: %.*s", (int)message.length, message.bytes);
        finish(session, RELAY_REFUSED, 0);
        break;
    case MESSAGE_ENDED:
        finish(session, RELAY_ENDED, message.number);
        break;
    default:
        finish(session, RELAY_GUEST_DIED, 0);
    }
}

static void pass_input(struct session *session)
{
    struct message message = { .type = MESSAGE_INPUT };
    const ssize_t got = read(STDIN_FILENO, message.bytes, sizeof message.bytes);

    message.length = got > 0 ? (size_t)got : 0;
    session->wants_input = false;
    channel_send(session->channel, &message);
}

static void pass_signal(struct session *session, int signals)
{
    struct signalfd_siginfo received;

    if (read(signals, &received, sizeof received) != sizeof received)
        return;
    if (!session->started || session->signalled)
        finish(session, RELAY_ENDED, W_EXITCODE(0, (int)received.ssi_signo));
    else
        channel_send_number(session->channel, MESSAGE_SIGNAL, (int)received.ssi_signo);
    session->signalled = true;
}

/* Reading a terminal from the background would stop us, for a command that may never read. */
static bool may_read_input(void)
{
    const pid_t foreground = tcgetpgrp(STDIN_FILENO);

    return foreground < 0 || foreground == getpgrp();
}

enum relay_end relay(int channel, int signals, int boot_seconds, int *status)
{
    struct session session = { .channel = channel };

    while (!session.over) {
        struct pollfd sources[] = {
            { .fd = signals, .events = POLLIN },
            { .fd = channel, .events = POLLIN },
            { .fd = session.wants_input && may_read_input() ? STDIN_FILENO : -1, .events = POLLIN },
        };

        if (poll(sources, COUNT_OF(sources), session.started ? -1 : boot_seconds * 1000) == 0)
            finish(&session, RELAY_NO_BOOT, 0);
        else if (sources[0].revents)
            pass_signal(&session, signals);
        else if (sources[2].revents)
            pass_input(&session);
        else if (sources[1].revents)
            hear_guest(&session);
    }
    *status = session.status;
    return session.end;
}
