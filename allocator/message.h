/* Lines on standard error. Nothing here allocates, since memory may be what ran out. */
#ifndef ALLOCATOR_MESSAGE_H
#define ALLOCATOR_MESSAGE_H

__attribute__((cold, format(printf, 1, 2))) void message_warn(const char *format, ...);

/* Says why, then aborts. Only for abort_fb, and for misuse that would corrupt memory. */
__attribute__((cold, format(printf, 1, 2))) _Noreturn void message_abort(const char *format, ...);

#endif
