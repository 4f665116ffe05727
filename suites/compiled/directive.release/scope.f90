! Needs: directive
program main
  use iso_c_binding
  use omp_lib
  implicit none
  integer(omp_allocator_handle_kind) :: pool
  integer :: round

  pool = make_allocator(16)
  do round = 1, 16
    call declare(pool)
    call expect(fits(144, pool), 'the pool has its room back when the scope ends', &
                'it is still taken')
  end do
  print '(a)', 'held'
contains
  recursive subroutine declare(handle)
    integer(omp_allocator_handle_kind), intent(in) :: handle
    character :: variable(144 * 1024)
    !$omp allocate(variable) allocator(handle)
    if (is_aligned(variable, 1)) &
      call require(.not. fits(144, handle), 'the variable takes no room from the pool')
  end subroutine

  include '../common.inc'
end program
