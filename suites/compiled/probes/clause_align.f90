! Since OpenMP 5.1.
recursive subroutine probe()
  use omp_lib
  implicit none
  integer :: v

  !$omp parallel private(v) allocate(allocator(omp_default_mem_alloc), align(64) : v)
  call use(v)
  !$omp end parallel
end subroutine
