#include "harness/base/child.h"
#include "harness/base/file.h"
#include "harness/base/path.h"
#include "suites/self/unit.h"

#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static char *error;

static void enter_scratch(void)
{
    char *scratch = path_make_scratch();

    CU_ASSERT_FATAL(chdir(scratch) == 0);
    free(scratch);
}

static bool holds(const char *path, const char *expected)
{
    struct text content = { 0 };
    const bool same =
        file_read_text(path, 100, &content, &error) && strcmp(content.bytes, expected) == 0;

    text_free(&content);
    return same;
}

UNIT_TEST(byte_order_marks_and_utf16_read_as_plain_text)
{
    enter_scratch();
    CU_ASSERT(file_replace("f", "\xef\xbb\xbfhi", 5, &error) && holds("f", "hi"));
    CU_ASSERT(file_replace("f", "\xff\xfeh\0i\0", 6, &error) && holds("f", "hi"));
    CU_ASSERT(file_replace("f", "\xfe\xff\0h\0i", 6, &error) && holds("f", "hi"));
    CU_ASSERT(file_replace("f", "h\0i", 3, &error) && !holds("f", "h") && strstr(error, "NUL"));
}

UNIT_TEST(reading_names_what_went_wrong)
{
    enter_scratch();
    CU_ASSERT(!holds("absent", "") && strstr(error, "absent: No such file"));
    CU_ASSERT(!holds(".", "") && strstr(error, "Is a directory"));
    CU_ASSERT(!holds("/dev/zero", "") && strstr(error, "limit of 100 bytes"));
}

UNIT_TEST(lines_end_in_any_way)
{
    char content[] = " a \r\n\r\tb\nc";
    struct lines lines = { .rest = content };

    CU_ASSERT_STRING_EQUAL(lines_next(&lines), "a");
    CU_ASSERT_STRING_EQUAL(lines_next(&lines), "");
    CU_ASSERT_STRING_EQUAL(lines_next(&lines), "b");
    CU_ASSERT_STRING_EQUAL(lines_next(&lines), "c");
    CU_ASSERT(lines_next(&lines) == NULL && lines.number == 4);
}

UNIT_TEST(a_failed_write_keeps_the_old_file_and_leaves_no_other)
{
    struct rlimit usual;
    glob_t files;

    enter_scratch();
    CU_ASSERT(file_replace("f", "old", 3, &error));
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 4, usual.rlim_max });
    CU_ASSERT(!file_replace("f", "far too long", 12, &error) && strstr(error, "cannot write f"));
    setrlimit(RLIMIT_FSIZE, &usual);

    CU_ASSERT(file_can_replace("f", &error) && file_can_replace("new", &error));
    CU_ASSERT(!file_can_replace("absent/f", &error) && !file_can_replace(".", &error));
    CU_ASSERT(holds("f", "old"));
    CU_ASSERT(glob("*", 0, NULL, &files) == 0 && files.gl_pathc == 1);
    globfree(&files);
}

UNIT_TEST(links_and_devices_stay_what_they_are)
{
    struct stat status;

    enter_scratch();
    CU_ASSERT(file_replace("f", "old", 3, &error) && chmod("f", 0640) == 0 &&
              symlink("f", "link") == 0);
    CU_ASSERT(file_replace("link", "new", 3, &error) && holds("f", "new"));
    CU_ASSERT(stat("f", &status) == 0 && (status.st_mode & 0777) == 0640);
    CU_ASSERT(file_replace("/dev/null", "x", 1, &error));
    CU_ASSERT(!file_replace("/dev/full", "x", 1, &error) && strstr(error, "No space"));
}

UNIT_TEST(a_program_that_is_missing_or_too_slow_has_no_status)
{
    char *const missing[] = { (char[]){ "no-such-program" }, NULL };
    char *const slow[] = { (char[]){ "sleep" }, (char[]){ "100" }, NULL };
    struct text output = { 0 };

    CU_ASSERT_EQUAL(child_capture(missing, 10, &output), -1);
    CU_ASSERT_EQUAL(child_capture(slow, 0.05, &output), -1);
}
