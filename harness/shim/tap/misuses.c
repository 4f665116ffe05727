#include "harness/shim/tap/misuses.h"

#include "harness/shim/tap/session.h"
#include "harness/shim/tap/stack.h"

/* Each takes an unwinding, and a program may have millions. */
enum { MISUSES_NOTED = 64 };

void misuses_note(const struct misuse *misuse)
{
    static _Atomic uint64_t count;
    struct named_stack released;
    struct named_stack obtained;
    struct trail trail;

    if (session.process == NULL || ++count > MISUSES_NOTED)
        return;
    trail_take(&trail, misuse->released_by);
    trail_name(&trail, &released);
    trail = trail_of_caller(misuse->obtained_by);
    trail_name(&trail, &obtained);

    record_lock(session.record);
    struct record_misuse *entry = record_allocate(session.record, sizeof(*entry));
    if (entry != NULL) {
        *entry = (struct record_misuse){ session.process->misuses, misuse->kind, released.stack,
                                         obtained.stack };
        session.process->misuses = record_ref_of(session.record, entry);
    }
    record_unlock(session.record);
}
