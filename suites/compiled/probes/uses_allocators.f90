recursive subroutine probe()
  use omp_lib
  implicit none
  type(omp_alloctrait), parameter :: traits(1) = [omp_alloctrait(omp_atk_alignment, 64)]
  integer(omp_allocator_handle_kind) :: own

  !$omp target uses_allocators(own(traits))
  call omp_free(omp_alloc(1_8, own), own)
  !$omp end target
end subroutine
