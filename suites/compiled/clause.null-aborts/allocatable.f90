! Needs: allocators
! Rests on: allocatable.allocator/named
program main
  use iso_c_binding
  use omp_lib
  implicit none

  call expect_end_when_full()
  print '(a)', 'held'
contains
  subroutine declare(handle)
    integer(omp_allocator_handle_kind), intent(in) :: handle
    character, allocatable :: listed(:)

    !$omp allocators allocate(handle : listed)
    allocate(listed(144 * 1024))
    if (is_aligned(listed, 1)) stop 42
  end subroutine

  include '../common.inc'
  include '../ending.inc'
end program
