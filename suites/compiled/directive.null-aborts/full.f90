program main
  use iso_c_binding
  use omp_lib
  implicit none

  call expect_end_when_full()
contains
  recursive subroutine declare(allocator)
    integer(omp_allocator_handle_kind), intent(in) :: allocator
    character :: variable(144 * 1024)
    !$omp allocate(variable) allocator(allocator)
    if (is_aligned(variable, 1)) stop 42
  end subroutine

  include '../common.inc'
  include '../ending.inc'
end program
