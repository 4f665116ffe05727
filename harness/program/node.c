#include "harness/program/node.h"

#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/program/job_key.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Locks on two bytes of the file: one to join or leave, and one that every user of it shares. */
enum { BYTE_GUARD, BYTE_IN_USE };

static bool lock_byte(int descriptor, int command, short type, off_t byte)
{
    struct flock lock = { .l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1 };

    return TEMP_FAILURE_RETRY(fcntl(descriptor, command, &lock)) == 0;
}

static bool is_alone(int descriptor)
{
    return lock_byte(descriptor, F_SETLK, F_WRLCK, BYTE_IN_USE);
}

static bool is_ours(const struct stat *file)
{
    return file->st_uid == geteuid() && S_ISREG(file->st_mode) && file->st_nlink <= 1;
}

/* Returns with the guard locked, or -1 if someone else has put something there. */
static int open_guarded(const char *path)
{
    for (;;) {
        struct stat file;
        int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR);
        const int cause = errno;

        if (descriptor < 0 && lstat(path, &file) == 0 && !is_ours(&file))
            return -1;
        if (descriptor < 0)
            give_up(EXIT_HARNESS_BROKE, "cannot open %s: %s", path, strerror(cause));
        if (fstat(descriptor, &file) != 0 || !is_ours(&file)) {
            close(descriptor);
            return -1;
        }
        if (!lock_byte(descriptor, F_SETLKW, F_WRLCK, BYTE_GUARD) || fstat(descriptor, &file) != 0)
            give_up(EXIT_HARNESS_BROKE, "cannot lock %s: %s", path, strerror(errno));
        if (file.st_nlink > 0)
            return descriptor;
        close(descriptor); /* The last user removed it while we waited. */
    }
}

/* If a whole job is killed at once, nobody is the last to leave. */
static void remove_abandoned(const char *prefix)
{
    AUTO_FREE char *pattern = format_string("%s*", prefix);
    glob_t found = { 0 };

    glob(pattern, GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat file;
        int descriptor = open(found.gl_pathv[i], O_RDWR | O_CLOEXEC | O_NOFOLLOW);

        if (descriptor < 0)
            continue;
        if (lock_byte(descriptor, F_SETLK, F_WRLCK, BYTE_GUARD) && is_alone(descriptor) &&
            fstat(descriptor, &file) == 0 && file.st_nlink > 0 && file.st_uid == geteuid())
            unlink(found.gl_pathv[i]);
        close(descriptor);
    }
    globfree(&found);
}

static char *path_for_job(void)
{
    /* TMPDIR may be shared between nodes, or differ between ranks. */
    const char *folder = access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "/tmp";
    AUTO_FREE char *prefix = format_string("%s/ompact-node-%u-", folder, geteuid());

    remove_abandoned(prefix);
    return format_string("%s%016" PRIx64, prefix, job_key());
}

/* Others can write to the folder. Every rank passes over the same names that they have taken. */
static struct node open_first_free(const char *stem)
{
    for (unsigned taken = 0;; taken++) {
        char *path = taken == 0 ? xstrdup(stem) : format_string("%s.%u", stem, taken);
        const int descriptor = open_guarded(path);

        if (descriptor >= 0)
            return (struct node){ .path = path, .descriptor = descriptor };
        free(path);
    }
}

static const char *remedy_for(int error)
{
    if (error == EFBIG)
        return "; raise `ulimit -f`";
    if (error == ENOMEM)
        return "; raise `ulimit -v`";
    return error == ENOSPC ? "; make room there" : "";
}

struct node node_open(const struct run_plan *plan, const char *folder)
{
    AUTO_FREE char *stem = folder != NULL ? format_string("%s/record", folder) : path_for_job();
    struct node node = open_first_free(stem);

    node.record = is_alone(node.descriptor)
                      ? record_create(node.descriptor, plan->capacity, plan->when_full)
                      : record_map(node.descriptor);
    if (node.record == NULL) {
        int cause = errno;

        unlink(node.path);
        give_up(EXIT_HARNESS_BROKE, "cannot map the %s of %s: %s%s", size_text(RECORD_BYTES).text,
                node.path, strerror(cause), remedy_for(cause));
    }
    if (node.record->shape.nodes == 0) {
        node.record->shape = plan->shape;
        node.record->shape.memoryless = plan->shape.nodes & ~nodes_with_memory(&plan->shape);
    }
    if (!nodes_are_alike(&node.record->shape, &plan->shape) ||
        node.record->when_full != plan->when_full)
        give_up(EXIT_BAD_INPUT, "the ranks on a node share its HBW: give them all the same --hbw, "
                                "--machine and --when-full");
    lock_byte(node.descriptor, F_SETLK, F_RDLCK, BYTE_IN_USE);
    lock_byte(node.descriptor, F_SETLK, F_UNLCK, BYTE_GUARD);
    return node;
}

void node_close(struct node *node)
{
    struct stat file;

    record_unmap(node->record);
    lock_byte(node->descriptor, F_SETLKW, F_WRLCK, BYTE_GUARD);
    if (is_alone(node->descriptor) && fstat(node->descriptor, &file) == 0 && file.st_nlink > 0)
        unlink(node->path);
    close(node->descriptor);
    free(node->path);
}
