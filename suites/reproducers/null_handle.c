static void steps(void)
{
    check(omp_null_allocator == 0, "omp_null_allocator is not 0");
}
