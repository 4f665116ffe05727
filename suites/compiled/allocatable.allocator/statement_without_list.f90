! Needs: statement
! Rests on: allocatable.allocator/statement
program main
  use iso_c_binding
  use omp_lib
  implicit none
  integer(omp_allocator_handle_kind) :: handle
  character, allocatable :: listed(:)

  handle = make_allocator(4096)
  call omp_set_default_allocator(handle)
  call require(.not. fits(257, omp_null_allocator), 'the default allocator cannot be set')
  !$omp allocate
  allocate(listed(144 * 1024))
  call require(is_aligned(listed, 1), 'the variable has no address')
  call expect(.not. fits(144, handle), &
              'with no list and no allocator, the variable takes room from the default allocator', &
              'it took none')
  print '(a)', 'held'
contains
  include '../common.inc'
end program
