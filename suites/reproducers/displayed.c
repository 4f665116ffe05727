/* The display comes at the start of a process, so this one runs itself again. */
static void steps(void)
{
    char text[1024];
    int has_display = 0, has_value = 0;

    omp_get_default_allocator();
    if (getenv("OMP_DISPLAY_ENV"))
        return;
    snprintf(text, sizeof text,
             "OMP_DISPLAY_ENV=true OMP_ALLOCATOR=omp_high_bw_mem_alloc /proc/%d/exe 2>&1",
             getpid());

    FILE *output = popen(text, "r"); // NOLINT(cert-env33-c): the command is our own.
    while (output && fgets(text, sizeof text, output)) {
        has_display |= strstr(text, "OPENMP DISPLAY ENVIRONMENT END") != NULL;
        has_value |= strstr(text, "OMP_ALLOCATOR") && strcasestr(text, "omp_high_bw_mem_");
        if (has_display)
            break;
    }
    assume(has_display, "there is no display");
    check(has_value, "it does not show that value");
}
