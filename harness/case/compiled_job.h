/*
 * The job "compiled", which runs a program of suites/compiled that was built as a library. Its
 * input is the library's path, then the names that it imports, then an empty string.
 */
#ifndef HARNESS_CASE_COMPILED_JOB_H
#define HARNESS_CASE_COMPILED_JOB_H

enum { PROGRAM_HELD = 0, PROGRAM_CANNOT_TELL = 77 };

#endif
