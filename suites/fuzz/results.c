/* Stored results that are accepted can be written in every format, and their JSON read again. */
#include "harness/report/stored.h"
#include "harness/report/writers.h"
#include "suites/fuzz/target.h"

PARSER_TARGET
{
    static results_writer *const writers[] = { write_text, write_tap, write_junit, write_html,
                                               write_json };
    struct stored stored = { 0 };
    struct stored again = { 0 };
    struct text written = { 0 };
    char *error = NULL;

    if (stored_read("input", json_from_text("input", text, &error), &stored, &error)) {
        for (size_t i = 0; i < COUNT_OF(writers); i++) {
            text_free(&written);
            writers[i](&written, &stored.results, (struct style){ .verbose = true });
        }
        REQUIRE(stored_read("written", json_from_text("written", written.bytes, &error), &again,
                            &error));
    }
    text_free(&written);
    results_free(&again.results);
    results_free(&stored.results);
    free(error);
}
