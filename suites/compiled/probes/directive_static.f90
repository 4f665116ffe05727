recursive subroutine probe()
  use omp_lib
  implicit none
  integer, save :: v
  !$omp allocate(v) allocator(omp_default_mem_alloc)

  call use(v)
end subroutine
