/* Reaches node 3 through each of the C library's routines, and names those that miss it. */
#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#define NODES "/sys/devices/system/node"
#define FILE_OF_NODE NODES "/node3/distance"
#define LINK NODES "/node3/access0/initiators/node1"

#define EXPECT(condition) ((condition) || puts(#condition) < 0)

static int has_content(int descriptor, const char *start)
{
    char content[64] = "";

    return read(descriptor, content, sizeof content - 1) > 0 && strstr(content, start) == content;
}

int main(int argc, char **argv)
{
    const int root = open("/", O_RDONLY), system = open("/sys/devices/system", O_RDONLY);
    const int reading = argc > 9 ? O_RDWR : O_RDONLY; /* Unknown to _FORTIFY_SOURCE. */
    struct dirent **entries;
    struct stat status;
    struct statx more;
    char target[64];
    glob_t found;

    (void)argv;
    EXPECT(has_content(open(FILE_OF_NODE, O_RDONLY), "24 14"));
    EXPECT(has_content(open(FILE_OF_NODE, reading), "24 14"));
    EXPECT(has_content(open("//sys/./devices/system//node/node3/distance", O_RDONLY), "24 14"));
    EXPECT(has_content(openat(root, &FILE_OF_NODE[1], O_RDONLY), "24 14"));
    EXPECT(has_content(openat(system, "node/node3/distance", reading), "24 14"));
    EXPECT(has_content(open("/sys/bus/node/devices/node3/distance", O_RDONLY), "24 14"));
    EXPECT(fopen(FILE_OF_NODE, "r") != NULL);
    EXPECT(stat(FILE_OF_NODE, &status) == 0);
    EXPECT(lstat(LINK, &status) == 0 && S_ISLNK(status.st_mode));
    EXPECT(fstatat(root, &FILE_OF_NODE[1], &status, 0) == 0);
    EXPECT(statx(AT_FDCWD, FILE_OF_NODE, 0, STATX_MODE, &more) == 0);
    EXPECT(access(FILE_OF_NODE, R_OK) == 0);
    EXPECT(euidaccess(FILE_OF_NODE, R_OK) == 0);
    EXPECT(faccessat(root, &FILE_OF_NODE[1], R_OK, 0) == 0);
    EXPECT(readlink(LINK, target, sizeof target) > 0);
    EXPECT(readlinkat(root, &LINK[1], target, sizeof target) > 0);
    EXPECT(opendir(NODES "/node3") != NULL);
    EXPECT(scandir(NODES "/node3", &entries, NULL, alphasort) > 0);
    EXPECT(glob(NODES "/node*/distance", 0, NULL, &found) == 0 && found.gl_pathc == 4);
    EXPECT(access(NODES "/node4", F_OK) != 0);
    EXPECT(get_nprocs() == 8 && get_nprocs_conf() == 8);
    EXPECT(sysconf(_SC_NPROCESSORS_ONLN) == 8 && sysconf(_SC_NPROCESSORS_CONF) == 8);
    EXPECT(chdir(NODES) == 0 && has_content(open("node3/distance", O_RDONLY), "24 14"));
    return 0;
}
