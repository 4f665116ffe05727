#include "harness/shim/tracer/stack.h"

#include "harness/shared/random.h"
#include "harness/shim/tracer/origin.h"
#include "harness/shim/tracer/session.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unwind.h>

/* How far below a caller's frame its return address is looked for. */
enum { SLOT_SEARCH_WORDS = 128 };

struct walk {
    struct backtrace *backtrace;
    uintptr_t first; /* The return address to start at; 0 for the interrupted instruction. */
    uintptr_t inner_frame;
};

static const uintptr_t *find_slot(uintptr_t inner_frame, uintptr_t frame, uintptr_t address)
{
    const uintptr_t *slot = (const uintptr_t *)frame;

    for (size_t i = 0; i < SLOT_SEARCH_WORDS && (uintptr_t)--slot >= inner_frame; i++) {
        if (*slot == address)
            return slot;
    }
    return NULL;
}

static _Unwind_Reason_Code take_step(struct _Unwind_Context *context, void *argument)
{
    struct walk *walk = argument;
    struct backtrace *backtrace = walk->backtrace;
    int interrupted = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
    uintptr_t frame = _Unwind_GetCFA(context);

    if (address == 0)
        return _URC_END_OF_STACK;
    if (backtrace->length > 0 || (walk->first == 0 ? interrupted : address == walk->first)) {
        const uintptr_t *slot = backtrace->repeatable && !interrupted
                                    ? find_slot(walk->inner_frame, frame, address)
                                    : NULL;

        /* Frames are named by the byte before their address, which here is not a return address. */
        backtrace->frames[backtrace->length++] =
            (struct backtrace_frame){ address + (interrupted != 0), slot };
        backtrace->repeatable = slot != NULL;
    }
    walk->inner_frame = frame;
    return backtrace->length < BACKTRACE_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void backtrace_take(struct backtrace *backtrace, const void *caller)
{
    struct walk walk = { .backtrace = backtrace,
                         .first = (uintptr_t)caller,
                         .inner_frame = UINTPTR_MAX };

    *backtrace = (struct backtrace){ .repeatable = true };
    _Unwind_Backtrace(take_step, &walk);
    if (backtrace->length == 0)
        *backtrace = backtrace_of_caller(caller);
}

static void add_frame(struct named_stack *named, struct origin origin)
{
    /* The thread may have little stack, so only the few paths that need it take any. */
    const char *resolved =
        *origin.module != '/' ? realpath(origin.module, __builtin_alloca(PATH_MAX)) : NULL;

    record_lock(session.record);
    named->stack.frames[named->stack.depth++] = (struct record_frame){
        .module = record_intern(session.record, resolved != NULL ? resolved : origin.module),
        .offset = origin.offset + 1,
    };
    record_unlock(session.record);
    named->hash = random_mix(hash_text(named->hash, basename(origin.module)) + origin.offset);
}

struct named_stack backtrace_name(struct backtrace *backtrace)
{
    struct named_stack named = { 0 };
    size_t frame = 0;

    for (; frame < backtrace->length && named.stack.depth < STACK_DEPTH; frame++) {
        struct origin origin = origin_of(backtrace->frames[frame].address - 1);

        if (origin.module != NULL && !origin_is_runtime_support(origin.module)) {
            named.from_program |= frame == 0;
            add_frame(&named, origin);
        } else if (named.stack.depth > 0) {
            frame++; /* It takes this frame to tell that the stack ends here. */
            break;
        }
    }
    backtrace->length = frame;
    backtrace->repeatable = frame > 0 && backtrace->frames[frame - 1].slot != NULL;
    return named;
}

struct named_stack stack_from(const void *caller)
{
    struct backtrace backtrace;

    backtrace_take(&backtrace, caller);
    return backtrace_name(&backtrace);
}
