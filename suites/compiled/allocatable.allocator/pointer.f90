! Needs: allocators
program main
  use iso_c_binding
  use omp_lib
  implicit none
  integer(omp_allocator_handle_kind) :: handle
  character, pointer, contiguous :: listed(:)

  handle = make_allocator(4096)
  !$omp allocators allocate(handle : listed)
  allocate(listed(144 * 1024))
  call expect(.not. fits(144, handle), 'the listed variable takes room from the pool', 'it took none')
  call expect(is_aligned(listed, 4096), 'it has the alignment trait of 4096', 'it is less aligned')
  print '(a)', 'held'
contains
  include '../common.inc'
end program
