#include "harness/guest/protocol/channel.h"

#include "harness/base/file.h"

#include <errno.h>
#include <unistd.h>

static const size_t HEADER_SIZE = offsetof(struct message, bytes);

bool channel_send(int channel, const struct message *message)
{
    return write_all(channel, message, HEADER_SIZE + message->length);
}

bool channel_send_number(int channel, enum message_type type, int number)
{
    return channel_send(channel, &(struct message){ .type = type, .number = number });
}

static bool read_exactly(int descriptor, void *into, size_t length)
{
    for (size_t done = 0; done < length;) {
        const ssize_t got =
            TEMP_FAILURE_RETRY(read(descriptor, (char *)into + done, length - done));

        if (got <= 0)
            return false;
        done += (size_t)got;
    }
    return true;
}

bool channel_receive(int channel, struct message *message)
{
    return read_exactly(channel, message, HEADER_SIZE) && message->length <= MESSAGE_BYTES_MAX &&
           read_exactly(channel, message->bytes, message->length);
}
