/* The messages between the host and the guest's init, over one serial port. */
#ifndef HARNESS_GUEST_PROTOCOL_CHANNEL_H
#define HARNESS_GUEST_PROTOCOL_CHANNEL_H

#include <stdbool.h>
#include <stddef.h>

enum message_type {
    /* From the guest. */
    MESSAGE_STARTED,
    MESSAGE_OUTPUT,      /* Bytes for the stream whose descriptor is the number. */
    MESSAGE_WANTS_INPUT, /* Input is sent only on request, so that it never holds up a signal. */
    MESSAGE_ENDED,       /* The number is the wait status. */
    MESSAGE_REFUSED,     /* The bytes say why the command was not started. */

    /* From the host. */
    MESSAGE_INPUT,  /* No bytes means its end. */
    MESSAGE_SIGNAL, /* The number is the signal. */
    MESSAGE_CLOSED, /* The stream of that number takes no more. */
};

enum { MESSAGE_BYTES_MAX = 16384 };

struct message {
    enum message_type type;
    int number;
    size_t length;
    char bytes[MESSAGE_BYTES_MAX];
};

/* Each returns false once the other side is gone. */
bool channel_send(int channel, const struct message *message);
bool channel_send_number(int channel, enum message_type type, int number);
bool channel_receive(int channel, struct message *message);

#endif
