! An ordinary OpenMP program. Only the reference lets a pool be filled to the last byte.
program user
    use omp_lib
    use iso_c_binding
    implicit none
    type(omp_alloctrait) :: traits(2)
    integer(omp_allocator_handle_kind) :: pool, wide
    integer(c_int8_t) :: row(512)
    type(c_ptr) :: block

    traits(1) = omp_alloctrait(omp_atk_pool_size, 1024)
    traits(2) = omp_alloctrait(omp_atk_fallback, omp_atv_null_fb)
    pool = omp_init_allocator(omp_default_mem_space, 2, traits)
    wide = omp_init_allocator(omp_default_mem_space, 2_8, traits)

    call omp_set_default_allocator(wide)
    block = omp_alloc(1024_c_size_t, omp_null_allocator)
    if (.not. c_associated(block)) stop 1
    if (c_associated(omp_alloc(1_c_size_t, wide))) stop 2

    !$omp parallel num_threads(2) private(row) allocate(pool : row)
    row = 1
    !$omp barrier
    if (c_associated(omp_alloc(int(row(512), c_size_t), pool))) stop 3
    if (omp_get_default_allocator() /= wide) stop 4
    !$omp barrier
    !$omp end parallel

    call omp_free(block, wide)
    call omp_set_default_allocator(omp_default_mem_alloc)
    call omp_destroy_allocator(wide)
    call omp_destroy_allocator(pool)
end program
