recursive subroutine probe()
  use omp_lib
  implicit none
  integer(omp_allocator_handle_kind), parameter :: any = omp_default_mem_alloc

  call omp_free(omp_realloc(omp_aligned_alloc(8_8, 8_8, any), 16_8, any, any), any)
  call omp_free(omp_calloc(1_8, 8_8, any), any)
  call omp_free(omp_aligned_calloc(8_8, 1_8, 8_8, any), any)
end subroutine
