/* Gathers gcov's counters on whole pages, for counters.c to map a file over. */
SECTIONS
{
    .counters : ALIGN(CONSTANT(MAXPAGESIZE))
    {
        HIDDEN(coverage_counters_start = .);
        *(.bss.__gcov0.*)
        . = ALIGN(CONSTANT(MAXPAGESIZE));
        HIDDEN(coverage_counters_end = .);
    }
}
INSERT BEFORE .bss;
