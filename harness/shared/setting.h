/* The kinds of machine that a subject is shown, whatever the real one is. */
#ifndef HARNESS_SHARED_SETTING_H
#define HARNESS_SHARED_SETTING_H

enum setting { SETTING_NO_MEMKIND, SETTING_NO_HBW, SETTING_HBW, SETTING_COUNT };

/* Tells the shim the name of the setting. */
#define SETTING_VARIABLE "OMPACT_SETTING"

/* What the stand-in's own kinds export, and no real memkind does. */
#define STANDIN_MARK_SYMBOL "ompact_private_standin"

static inline const char *setting_name(enum setting setting)
{
    static const char *const names[SETTING_COUNT] = { "no-memkind", "no-hbw", "hbw" };

    return names[setting];
}

#endif
