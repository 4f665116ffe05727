#include "harness/base/file.h"
#include "harness/base/number.h"
#include "harness/guest/init/init.h"
#include "harness/guest/protocol/channel.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int must(int result, const char *action)
{
    if (result < 0)
        give_up(EXIT_HARNESS_BROKE, "init cannot %s: %s", action, strerror(errno));
    return result;
}

static struct text read_part(const char *name)
{
    struct text content = { 0 };
    char *error = NULL;

    if (!file_read(name, GIB, &content, &error))
        give_up(EXIT_HARNESS_BROKE, "%s", error);
    return content;
}

static struct strings read_list(const char *name)
{
    struct strings list = { 0 };
    char *error = NULL;

    if (!file_read_strings(name, GIB, &list, &error))
        give_up(EXIT_HARNESS_BROKE, "%s", error);
    return list;
}

static void read_command(struct guest_command *command)
{
    AUTO_TEXT struct text settings = read_part(COMMAND_SETTINGS);

    if (settings.length != sizeof command->settings)
        give_up(EXIT_HARNESS_BROKE, "init is from another build of ompact");
    memcpy(&command->settings, settings.bytes, sizeof command->settings);
    command->arguments = read_list(COMMAND_ARGUMENTS);
    command->environment = read_list(COMMAND_ENVIRONMENT);
    command->folder = read_part(COMMAND_FOLDER).bytes;
}

static bool enter_folder(const char *folder, char **error)
{
    return chdir(folder) == 0 || refuse(error, "cannot enter %s: %s", folder, strerror(errno));
}

int main(void)
{
    static struct guest_command command;
    char *error = NULL;

    if (getpid() != 1)
        give_up(EXIT_BAD_INPUT, "this program is only for the guest of --vm");
    read_command(&command);

    const int channel = system_start(&command.settings);

    /* The first write also waits for the port to be connected. */
    channel_send_number(channel, MESSAGE_STARTED, 0);
    if (system_reserve_huge_pages(&command.settings, &error) &&
        enter_folder(command.folder, &error)) {
        struct guest_process child = guest_process_start(&command);
        const int status = guest_process_relay(&child, channel);

        sync();
        channel_send_number(channel, MESSAGE_ENDED, status);
    } else {
        struct message refusal = { .type = MESSAGE_REFUSED };

        snprintf(refusal.bytes, sizeof refusal.bytes, "%s", error);
        refusal.length = strlen(refusal.bytes);
        channel_send(channel, &refusal);
    }
    for (;;)
        pause();
}
