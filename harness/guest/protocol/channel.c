#include "harness/guest/protocol/channel.h"

#include "harness/base/file.h"

static const size_t HEADER_SIZE = offsetof(struct message, bytes);

bool channel_send(int channel, const struct message *message)
{
    return write_all(channel, message, HEADER_SIZE + message->length);
}

bool channel_send_number(int channel, enum message_type type, int number)
{
    return channel_send(channel, &(struct message){ .type = type, .number = number });
}

bool channel_receive(int channel, struct message *message)
{
    return read_all(channel, message, HEADER_SIZE) && message->length <= MESSAGE_BYTES_MAX &&
           read_all(channel, message->bytes, message->length);
}
