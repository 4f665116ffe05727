! Needs: directive
program main
  use iso_c_binding
  use omp_lib
  implicit none

  call declare(make_allocator(4096))
  print '(a)', 'held'
contains
  recursive subroutine declare(handle)
    integer(omp_allocator_handle_kind), intent(in) :: handle
    character :: variable(144 * 1024)
    !$omp allocate(variable) allocator(handle)
    call expect(.not. fits(144, handle), 'the variable takes room from the pool', 'it took none')
    call expect(is_aligned(variable, 4096), 'the variable has the alignment trait of 4096', &
                'it is less aligned')
  end subroutine

  include '../common.inc'
end program
