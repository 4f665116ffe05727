/* Every count is a size too, and an amount is printed exactly. */
#include "harness/base/number.h"
#include "harness/scenario/format/words.h"
#include "suites/fuzz/target.h"

PARSER_TARGET
{
    uint64_t count = 0;
    size_t size = 0;
    size_t again = 0;

    if (parse_count(text, &count))
        REQUIRE(parse_size(text, &size) && size == count);
    if (parse_size(text, &size))
        REQUIRE(size_text(size).text[0] != '\0');
    if (word_is_amount(text, &size))
        REQUIRE(word_is_amount(amount_word(size).text, &again) && again == size);
}
