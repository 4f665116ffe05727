program main
  use iso_c_binding
  use omp_lib
  implicit none
  integer(omp_allocator_handle_kind) :: handle
  type(omp_alloctrait) :: traits(2)

  call require(fits(1, omp_default_mem_alloc), 'default memory has no room')
  traits = [omp_alloctrait(omp_atk_pool_size, 16), &
            omp_alloctrait(omp_atk_fallback, omp_atv_null_fb)]
  handle = omp_init_allocator(omp_default_mem_space, 2, traits)
  call require(handle /= omp_null_allocator, 'the allocator was refused')
  call expect(.not. fits(1, handle), 'a pool of 16 bytes with null_fb refuses 1 KiB', 'it served it')
  call omp_set_default_allocator(handle)
  call expect(omp_get_default_allocator() == handle, 'the default allocator is the one that was set', &
              'it is another')
  call expect(.not. fits(1, omp_null_allocator), 'the null handle stands for the default allocator', &
              'it does not')
  call omp_set_default_allocator(omp_default_mem_alloc)
  call omp_destroy_allocator(handle)
  print '(a)', 'held'
contains
  include '../common.inc'
end program
