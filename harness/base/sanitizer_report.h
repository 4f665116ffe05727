/* The reports that ASan, TSan and UBSan print. */
#ifndef HARNESS_BASE_SANITIZER_REPORT_H
#define HARNESS_BASE_SANITIZER_REPORT_H

/* The start of the line on which the first report in that output begins, or NULL. */
const char *sanitizer_report_in(const char *output);

/* "AddressSanitizer (heap-buffer-overflow)" for that report. The caller frees it. */
char *sanitizer_report_title(const char *report);

#endif
