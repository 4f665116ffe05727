recursive subroutine probe()
  use omp_lib
  implicit none
  integer, allocatable :: v(:)

  call start()
  !$omp allocate(v) allocator(omp_default_mem_alloc)
  allocate(v(1))
  call use(v)
end subroutine
