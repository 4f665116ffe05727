/* What a case's failed trial involved. Of two failures, that tells which is the more basic. */
#ifndef HARNESS_REPORT_TRIAL_FACTS_H
#define HARNESS_REPORT_TRIAL_FACTS_H

#include <stddef.h>

enum sign {
    SIGN_NONE, /* It is no failure of a case. */
    SIGN_OTHER,
    SIGN_NULL,     /* Where a block was due, */
    SIGN_NO_NULL,  /* and the reverse. */
    SIGN_SURVIVAL, /* Under abort_fb. */
    SIGN_HANDLE,   /* The wrong default allocator. */
    SIGN_ALIGNMENT,
    SIGN_DAMAGE, /* A block is short, overlaps another, or has lost its bytes. */
    SIGN_NONZERO,
    SIGN_BAD_RELEASE,
    SIGN_LEAK,
    SIGN_CRASH,
    SIGN_HANG,
};

enum involvement {
    INVOLVES_CREATION = 1 << 0,
    INVOLVES_RESIZING = 1 << 1,
    INVOLVES_REFUSAL = 1 << 2, /* By the system. */
    INVOLVES_TEAM = 1 << 3,
    INVOLVES_POSIX_THREAD = 1 << 4,
    INVOLVES_FALLBACK = 1 << 5,
    INVOLVES_BULK = 1 << 6,      /* Thousands of calls. */
    INVOLVES_MIXED_USE = 1 << 7, /* Of every routine, so that almost any defect can show. */
};

/* Whose rule the failure is filed under. */
enum filing {
    FILED_AT_HOME, /* The case's own, which is also the usual one for that sign. */
    FILED_AS_OWN,
    FILED_ELSEWHERE,
    FILED_ON_SUSPICION, /* Others had proved a hang or a leak, so this one got only a short look. */
};

/* All are counts, for the sake of the stored form. */
struct trial_facts {
    size_t sign;
    size_t involved;  /* From enum involvement. */
    size_t variation; /* 0 if the trial was not varied. */
    size_t filing;
    size_t steps;
};

#endif
