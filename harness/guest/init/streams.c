#include "harness/base/child.h"
#include "harness/guest/init/init.h"
#include "harness/guest/protocol/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

struct stream_relay {
    struct guest_process *child;
    int channel;
    struct message input; /* What the command has yet to take, from `input_taken` on. */
    size_t input_taken;
    bool ended;
    int status;
};

static void close_stream(struct guest_process *child, int stream)
{
    close(child->streams[stream]);
    child->streams[stream] = -1;
}

static void receive_from_host(struct stream_relay *self)
{
    struct message message;

    must(channel_receive(self->channel, &message) ? 0 : -1, "hear the host");
    if (message.type == MESSAGE_SIGNAL) {
        /* All but SIGTERM come from a terminal, which would send them to the whole group. */
        kill(message.number == SIGTERM ? self->child->pid : -self->child->pid, message.number);
    } else if (message.type == MESSAGE_CLOSED) {
        close_stream(self->child, message.number);
    } else if (message.length == 0) {
        close_stream(self->child, STDIN_FILENO);
    } else {
        self->input = message;
        self->input_taken = 0;
    }
}

static void give_input(struct stream_relay *self)
{
    const ssize_t taken =
        write(self->child->streams[STDIN_FILENO], self->input.bytes + self->input_taken,
              self->input.length - self->input_taken);

    if (taken < 0) {
        if (errno != EAGAIN)
            close_stream(self->child, STDIN_FILENO);
        return;
    }
    self->input_taken += (size_t)taken;
    if (self->input_taken == self->input.length)
        channel_send_number(self->channel, MESSAGE_WANTS_INPUT, 0);
}

static void take_output(struct stream_relay *self, int stream)
{
    struct message message = { .type = MESSAGE_OUTPUT, .number = stream };
    const ssize_t got = read(self->child->streams[stream], message.bytes, sizeof message.bytes);

    if (got <= 0) {
        close_stream(self->child, stream);
        return;
    }
    message.length = (size_t)got;
    channel_send(self->channel, &message);
}

/* Orphans are init's to reap too. */
static void reap_children(struct stream_relay *self, int deaths)
{
    struct signalfd_siginfo ignored;
    int status = 0;

    while (read(deaths, &ignored, sizeof ignored) > 0)
        continue;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        if (pid == self->child->pid) {
            self->ended = true;
            self->status = status;
        }
    }
}

static void serve_once(struct stream_relay *self, int deaths)
{
    const int *streams = self->child->streams;
    const bool has_input = self->input_taken < self->input.length;
    struct pollfd sources[] = {
        { .fd = has_input ? streams[STDIN_FILENO] : -1, .events = POLLOUT },
        { .fd = streams[STDOUT_FILENO], .events = POLLIN },
        { .fd = streams[STDERR_FILENO], .events = POLLIN },
        { .fd = self->channel, .events = POLLIN },
        { .fd = deaths, .events = POLLIN },
    };

    poll(sources, COUNT_OF(sources), -1);
    if (sources[STDIN_FILENO].revents)
        give_input(self);
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
        if (sources[stream].revents)
            take_output(self, stream);
    if (sources[3].revents)
        receive_from_host(self);
    if (sources[4].revents)
        reap_children(self, deaths);
}

int guest_process_relay(struct guest_process *child, int channel)
{
    struct stream_relay self = { .child = child, .channel = channel };
    const sigset_t held = signals_hold(HOLD_CHILD, NULL);
    const int deaths = must(signalfd(-1, &held, SFD_NONBLOCK), "watch children");

    signal(SIGPIPE, SIG_IGN);
    fcntl(child->streams[STDIN_FILENO], F_SETFL, O_NONBLOCK);
    channel_send_number(channel, MESSAGE_WANTS_INPUT, 0);
    for (reap_children(&self, deaths); !self.ended;)
        serve_once(&self, deaths);

    /* What it left running ends with the guest, and must not hold the streams open. */
    kill(-1, SIGKILL);
    while (wait(NULL) > 0)
        continue;
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
        while (child->streams[stream] >= 0)
            take_output(&self, stream);
    return self.status;
}
