! Needs: clause
program main
  use iso_c_binding
  use omp_lib
  implicit none

  call expect_end_when_full()
  print '(a)', 'held'
contains
  subroutine declare(handle)
    integer(omp_allocator_handle_kind), intent(in) :: handle
    character :: variable(144 * 1024)
    !$omp parallel num_threads(1) private(variable) allocate(handle : variable)
    if (is_aligned(variable, 1)) stop 42
    !$omp end parallel
  end subroutine

  include '../common.inc'
  include '../ending.inc'
end program
