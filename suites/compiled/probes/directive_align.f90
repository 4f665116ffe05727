! Since OpenMP 5.1.
recursive subroutine probe()
  use omp_lib
  implicit none
  integer :: v
  !$omp allocate(v) allocator(omp_default_mem_alloc) align(64)

  call use(v)
end subroutine
