recursive subroutine probe()
  use omp_lib
  implicit none
  integer :: v
  common /shared/ v
  !$omp allocate(/shared/) allocator(omp_default_mem_alloc)

  call use(v)
end subroutine
