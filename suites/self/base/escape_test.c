#include "harness/base/child.h"
#include "harness/base/escape.h"
#include "harness/base/spelling.h"
#include "harness/shared/random.h"
#include "suites/self/unit.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

enum { LENGTH_MAX = 24 };

static void fill_with_awkward_bytes(struct random *random, char string[LENGTH_MAX + 1])
{
    static const char awkward[] = "'\"\\$`*/?<>&]; \n\t\r\033a\xc3\xa9\xe2\x82\xac\xff\xed\xa0\x80";
    const size_t length = random_below(random, LENGTH_MAX);

    for (size_t i = 0; i < length; i++)
        string[i] = awkward[random_below(random, sizeof awkward - 1)];
    string[length] = '\0';
}

static bool becomes(void (*add)(struct text *, const char *), const char *string,
                    const char *expected)
{
    struct text text = { 0 };

    add(&text, string);

    const bool same = strcmp(text_string(&text), expected) == 0;
    text_free(&text);
    return same;
}

UNIT_TEST(each_language_gets_its_own_escapes)
{
    CU_ASSERT(becomes(text_add_printable, "caf\xc3\xa9\n\033[31m\xff\xc0\x80",
                      "caf\xc3\xa9\n\\x1b[31m\\xff\\xc0\\x80"));
    CU_ASSERT(becomes(text_add_printable, "\xef\xbf\xbf\xf0\x9f\x98\x80",
                      "\\xef\\xbf\\xbf\xf0\x9f\x98\x80"));
    CU_ASSERT(becomes(text_add_markup, "<a b='&\"]]>", "&lt;a b=&#39;&amp;&quot;]]&gt;"));
    CU_ASSERT(becomes(text_add_c_literal, "\"\\\n1?", "\"\\\"\\\\\\0121\\?\""));
    CU_ASSERT(becomes(text_add_c_comment, "a*/b/*", "a* /b/ *"));
    CU_ASSERT(becomes(text_add_shell_word, "pool/limit@no-hbw", "pool/limit@no-hbw"));
}

UNIT_TEST(any_bytes_come_out_as_valid_utf8)
{
    struct random random = { 2 };
    char string[LENGTH_MAX + 1];

    if (setlocale(LC_CTYPE, "C.UTF-8") == NULL)
        unit_skip("no UTF-8 locale");
    for (int round = 0; round < 2000; round++) {
        fill_with_awkward_bytes(&random, string);

        char *clean = printable(string);
        CU_ASSERT(mbstowcs(NULL, clean, 0) != (size_t)-1 && strpbrk(clean, "\r\033") == NULL);
        free(clean);
    }
}

UNIT_TEST(a_shell_reads_any_word_back)
{
    struct random random = { 3 };
    struct text script = { 0 };
    struct text expected = { 0 };
    struct text printed = { 0 };
    char string[LENGTH_MAX + 1];

    text_add(&script, "printf '[%s]'");
    for (int round = 0; round < 500; round++) {
        fill_with_awkward_bytes(&random, string);
        text_add(&script, " ");
        text_add_shell_word(&script, string);
        text_printf(&expected, "[%s]", string);
    }

    char *const command[] = { (char[]){ "bash" }, (char[]){ "-c" }, script.bytes, NULL };
    CU_ASSERT_EQUAL(child_capture(command, 60, &printed), 0);
    CU_ASSERT_STRING_EQUAL(text_string(&printed), expected.bytes);
    text_free(&script);
    text_free(&expected);
    text_free(&printed);
}

UNIT_TEST(slips_get_a_suggestion_and_other_words_none)
{
    struct strings words = { 0 };

    strings_add(&words, "check");
    strings_add(&words, "run");
    strings_add(&words, "write-baseline");
    CU_ASSERT_PTR_EQUAL(closest_word("chekc", &words), words.items[0]);
    CU_ASSERT_PTR_EQUAL(closest_word("RNU", &words), words.items[1]);
    CU_ASSERT_PTR_EQUAL(closest_word("write", &words), words.items[2]);
    CU_ASSERT_PTR_NULL(closest_word("install", &words));
    strings_free(&words);
}
