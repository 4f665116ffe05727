! Needs: clause
program main
  use iso_c_binding
  use omp_lib
  implicit none
  integer(omp_allocator_handle_kind) :: handle
  character :: variable(144 * 1024)
  logical :: has_room
  integer :: round

  handle = make_allocator(16)
  do round = 1, 16
    !$omp parallel num_threads(1) private(variable) allocate(handle : variable)
    variable = 'x'
    has_room = fits(144, handle)
    !$omp end parallel
    call require(.not. has_room, 'the private copy takes no room from the pool')
    call expect(fits(144, handle), 'the pool has its room back when the construct ends', &
                'it is still taken')
  end do
  print '(a)', 'held'
contains
  include '../common.inc'
end program
