recursive subroutine probe()
  use omp_lib
  implicit none
  integer :: v

  !$omp parallel private(v) allocate(omp_default_mem_alloc : v)
  call use(v)
  !$omp end parallel
end subroutine
