/*
 * The C library's functions that take a path or count processors. Its headers declare some of them
 * inline, or not at all, so each wrapper gets its name from a label.
 */
#include "harness/shared/record/kernel.h"
#include "harness/shim/core/shim.h"
#include "harness/shim/view/view.h"

#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types, names and lists. */
#define WRAPPER(type, name, ...)                              \
    EXPORTED type wrapper_##name(__VA_ARGS__) __asm__(#name); \
    type wrapper_##name(__VA_ARGS__)
#define REAL(name) NEXT_NAMED(wrapper_##name, #name)

#define LEAD(from, type, name, parameters, arguments) \
    WRAPPER(type, name, UNPACK parameters)            \
    {                                                 \
        path = VIEW_PATH(from, path);                 \
        return REAL(name) arguments;                  \
    }
#define UNPACK(...) __VA_ARGS__

static int revised(int descriptor, const char *path, int flags)
{
    if ((flags & (O_ACCMODE | O_PATH)) == O_RDONLY)
        view_revise(descriptor, path);
    return descriptor;
}

static mode_t mode_among(va_list arguments, int flags)
{
    return (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;
}

#define OPEN(from, name, parameters, arguments)                          \
    WRAPPER(int, name, UNPACK parameters, ...)                           \
    {                                                                    \
        va_list rest;                                                    \
        va_start(rest, flags);                                           \
        const mode_t mode = mode_among(rest, flags);                     \
        va_end(rest);                                                    \
        path = VIEW_PATH(from, path);                                    \
        return revised(REAL(name)(UNPACK arguments, mode), path, flags); \
    }

/* What _FORTIFY_SOURCE turns a call without a mode into. */
#define CHECKED_OPEN(from, name, parameters, arguments)    \
    WRAPPER(int, name, UNPACK parameters)                  \
    {                                                      \
        path = VIEW_PATH(from, path);                      \
        return revised(REAL(name) arguments, path, flags); \
    }

#define FOPEN(name)                                                      \
    WRAPPER(FILE *, name, const char *path, const char *mode)            \
    {                                                                    \
        path = VIEW_PATH(AT_FDCWD, path);                                \
        FILE *file = REAL(name)(path, mode);                             \
        if (file != NULL && mode[0] == 'r' && strchr(mode, '+') == NULL) \
            view_revise(fileno(file), path);                             \
        return file;                                                     \
    }

/* glibc before 2.33 has no such function, but a program that links us would call ours. */
#define STAT(from, flags, name, parameters, arguments)                                        \
    WRAPPER(int, name, UNPACK parameters)                                                     \
    {                                                                                         \
        __typeof__(&wrapper_##name) real = REAL(name);                                        \
        path = VIEW_PATH(from, path);                                                         \
        if (real != NULL)                                                                     \
            return real arguments;                                                            \
        return (int)kernel_call(SYS_newfstatat, from, (long)path, (long)status, flags, 0, 0); \
    }

/* It reads folders past the wrappers, unless it is handed them. */
#define GLOB(name)                                                                         \
    WRAPPER(int, name, const char *pattern, int flags, int (*on_error)(const char *, int), \
            glob_t *found)                                                                 \
    {                                                                                      \
        if (!view_may_lead(pattern) || strncmp(pattern, "/sys/", strlen("/sys/")) != 0 ||  \
            (flags & GLOB_ALTDIRFUNC) != 0)                                                \
            return REAL(name)(pattern, flags, on_error, found);                            \
        lend_wrappers(found);                                                              \
        return REAL(name)(pattern, flags | GLOB_ALTDIRFUNC, on_error, found);              \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
OPEN(AT_FDCWD, open, (const char *path, int flags), (path, flags))
OPEN(AT_FDCWD, open64, (const char *path, int flags), (path, flags))
OPEN(from, openat, (int from, const char *path, int flags), (from, path, flags))
OPEN(from, openat64, (int from, const char *path, int flags), (from, path, flags))
CHECKED_OPEN(AT_FDCWD, __open_2, (const char *path, int flags), (path, flags))
CHECKED_OPEN(AT_FDCWD, __open64_2, (const char *path, int flags), (path, flags))
CHECKED_OPEN(from, __openat_2, (int from, const char *path, int flags), (from, path, flags))
CHECKED_OPEN(from, __openat64_2, (int from, const char *path, int flags), (from, path, flags))
FOPEN(fopen)
FOPEN(fopen64)

STAT(AT_FDCWD, 0, stat, (const char *path, struct stat *status), (path, status))
STAT(AT_FDCWD, 0, stat64, (const char *path, struct stat *status), (path, status))
STAT(AT_FDCWD, AT_SYMLINK_NOFOLLOW, lstat, (const char *path, struct stat *status), (path, status))
STAT(AT_FDCWD, AT_SYMLINK_NOFOLLOW, lstat64, (const char *path, struct stat *status),
     (path, status))
STAT(from, flags, fstatat, (int from, const char *path, struct stat *status, int flags),
     (from, path, status, flags))
STAT(from, flags, fstatat64, (int from, const char *path, struct stat *status, int flags),
     (from, path, status, flags))
LEAD(from, int, statx, (int from, const char *path, int flags, unsigned mask, void *status),
     (from, path, flags, mask, status))
LEAD(AT_FDCWD, int, __xstat, (int form, const char *path, void *status), (form, path, status))
LEAD(AT_FDCWD, int, __xstat64, (int form, const char *path, void *status), (form, path, status))
LEAD(AT_FDCWD, int, __lxstat, (int form, const char *path, void *status), (form, path, status))
LEAD(AT_FDCWD, int, __lxstat64, (int form, const char *path, void *status), (form, path, status))
LEAD(from, int, __fxstatat, (int form, int from, const char *path, void *status, int flags),
     (form, from, path, status, flags))
LEAD(from, int, __fxstatat64, (int form, int from, const char *path, void *status, int flags),
     (form, from, path, status, flags))

LEAD(AT_FDCWD, int, access, (const char *path, int mode), (path, mode))
LEAD(AT_FDCWD, int, eaccess, (const char *path, int mode), (path, mode))
LEAD(AT_FDCWD, int, euidaccess, (const char *path, int mode), (path, mode))
LEAD(from, int, faccessat, (int from, const char *path, int mode, int flags),
     (from, path, mode, flags))
LEAD(AT_FDCWD, ssize_t, readlink, (const char *path, char *into, size_t size), (path, into, size))
LEAD(from, ssize_t, readlinkat, (int from, const char *path, char *into, size_t size),
     (from, path, into, size))
LEAD(AT_FDCWD, ssize_t, getxattr, (const char *path, const char *name, void *into, size_t size),
     (path, name, into, size))
LEAD(AT_FDCWD, ssize_t, lgetxattr, (const char *path, const char *name, void *into, size_t size),
     (path, name, into, size))
LEAD(AT_FDCWD, ssize_t, listxattr, (const char *path, char *into, size_t size), (path, into, size))
LEAD(AT_FDCWD, ssize_t, llistxattr, (const char *path, char *into, size_t size), (path, into, size))

LEAD(AT_FDCWD, int, chdir, (const char *path), (path))
LEAD(AT_FDCWD, DIR *, opendir, (const char *path), (path))
LEAD(AT_FDCWD, int, scandir, (const char *path, void *found, void (*pick)(void), void (*order)(void)),
     (path, found, pick, order))
LEAD(AT_FDCWD, int, scandir64, (const char *path, void *found, void (*pick)(void), void (*order)(void)),
     (path, found, pick, order))
/* clang-format on */

static void *open_folder(const char *path)
{
    return wrapper_opendir(path);
}

static struct dirent *read_folder(void *folder)
{
    return readdir(folder);
}

static void close_folder(void *folder)
{
    closedir(folder);
}

static void lend_wrappers(glob_t *found)
{
    found->gl_opendir = open_folder;
    found->gl_readdir = read_folder;
    found->gl_closedir = close_folder;
    found->gl_stat = wrapper_stat;
    found->gl_lstat = wrapper_lstat;
}

GLOB(glob)
GLOB(glob64)

WRAPPER(int, get_nprocs, void)
{
    return view_get()->processors > 0 ? view_get()->processors : REAL(get_nprocs)();
}

WRAPPER(int, get_nprocs_conf, void)
{
    return view_get()->processors > 0 ? view_get()->processor_span : REAL(get_nprocs_conf)();
}

WRAPPER(long, sysconf, int name)
{
    /* Allocators ask this while they start, when a look-up could call back into them. */
    if (name == _SC_PAGESIZE)
        return getpagesize();
    if (name == _SC_NPROCESSORS_ONLN && view_get()->processors > 0)
        return view_get()->processors;
    if (name == _SC_NPROCESSORS_CONF && view_get()->processors > 0)
        return view_get()->processor_span;
    return REAL(sysconf)(name);
}
