/* The host's end of the channel: our standard streams and signals stand in for the command's. */
#ifndef HARNESS_GUEST_RELAY_H
#define HARNESS_GUEST_RELAY_H

enum relay_end {
    RELAY_RUNNING,   /* Never returned. */
    RELAY_ENDED,     /* The command did, or we were told to. */
    RELAY_REFUSED,   /* Init would not start it, and we have said why. */
    RELAY_NO_BOOT,   /* Nothing was heard from the guest. */
    RELAY_GUEST_DIED /* Under the command. */
};

/*
 * `signals` is a signalfd. The first signal is passed on, and a second ends the wait.
 * For RELAY_ENDED, stores a wait status.
 */
enum relay_end relay(int channel, int signals, int boot_seconds, int *status);

#endif
