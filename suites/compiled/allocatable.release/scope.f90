! Needs: allocators
program main
  use iso_c_binding
  use omp_lib
  implicit none
  integer(omp_allocator_handle_kind) :: handle

  handle = make_allocator(16)
  call declare()
  call expect(fits(144, handle), 'the pool has its room back when the scope ends', &
              'it is still taken')
  print '(a)', 'held'
contains
  subroutine declare()
    character, allocatable :: listed(:)

    !$omp allocators allocate(handle : listed)
    allocate(listed(144 * 1024))
    call require(is_aligned(listed, 1), 'the variable has no address')
    call require(.not. fits(144, handle), 'the variable takes no room from the pool')
  end subroutine

  include '../common.inc'
end program
