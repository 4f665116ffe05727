! Needs: allocators
program main
  use iso_c_binding
  use omp_lib
  implicit none
  integer(omp_allocator_handle_kind) :: handle
  character, allocatable :: listed(:)
  character, save :: larger(144 * 1024) = 'x'

  handle = make_allocator(4096)
  !$omp allocators allocate(handle : listed)
  allocate(listed(40 * 1024))
  call require(is_aligned(listed, 4096), 'the variable is not known to come from the allocator')
  listed = larger
  call expect(.not. fits(144, handle) .and. is_aligned(listed, 4096), &
              'a variable that grows by assignment stays with its allocator', &
              'it comes from elsewhere')
  listed = larger(1:8)
  call expect(fits(144, handle), 'the pool has its room back when it shrinks by assignment', &
              'it is still taken')
  print '(a)', 'held'
contains
  include '../common.inc'
end program
