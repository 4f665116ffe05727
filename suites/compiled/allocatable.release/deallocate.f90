! Needs: allocators
program main
  use iso_c_binding
  use omp_lib
  implicit none
  integer(omp_allocator_handle_kind) :: handle
  character, allocatable :: listed(:)

  handle = make_allocator(16)
  !$omp allocators allocate(handle : listed)
  allocate(listed(144 * 1024))
  call require(is_aligned(listed, 1), 'the variable has no address')
  call require(.not. fits(144, handle), 'the variable takes no room from the pool')
  deallocate(listed)
  call expect(fits(144, handle), 'the pool has its room back after deallocate', 'it is still taken')
  print '(a)', 'held'
contains
  include '../common.inc'
end program
