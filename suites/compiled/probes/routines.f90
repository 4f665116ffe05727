recursive subroutine probe()
  use omp_lib
  implicit none
  type(omp_alloctrait) :: traits(1)
  integer(omp_allocator_handle_kind) :: own

  traits = [omp_alloctrait(omp_atk_fallback, omp_atv_null_fb)]
  own = omp_init_allocator(omp_default_mem_space, 1, traits)
  call omp_free(omp_alloc(1_8, own), own)
end subroutine
