! Needs: uses_allocators
program main
  use iso_c_binding
  use omp_lib
  implicit none
  type(omp_alloctrait), parameter :: traits(3) = [omp_alloctrait(omp_atk_alignment, 4096), &
                                                  omp_alloctrait(omp_atk_pool_size, 256 * 1024), &
                                                  omp_alloctrait(omp_atk_fallback, omp_atv_null_fb)]
  integer(omp_allocator_handle_kind) :: own
  integer(c_intptr_t) :: small, large

  own = make_allocator(4096)
  own = omp_null_allocator
  !$omp target uses_allocators(own(traits)) map(from : small, large)
  small = transfer(omp_alloc(64_c_size_t, own), small)
  large = transfer(omp_alloc(257_c_size_t * 1024, own), large)
  if (small /= 0) call omp_free(transfer(small, c_null_ptr), own)
  !$omp end target
  call require(small /= 0, 'the allocator serves nothing in the region')
  call expect(mod(small, 4096_c_intptr_t) == 0 .and. large == 0, &
              "the region's allocator has the alignment, the pool and the fallback of its traits", &
              'it acts without them')
  print '(a)', 'held'
contains
  include '../common.inc'
end program
