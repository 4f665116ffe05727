! Since OpenMP 5.1.
recursive subroutine probe()
  use omp_lib
  implicit none
  integer, allocatable :: v(:)

  !$omp allocators allocate(omp_default_mem_alloc : v)
  allocate(v(1))
  call use(v)
end subroutine
