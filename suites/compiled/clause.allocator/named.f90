! Needs: clause
program main
  use iso_c_binding
  use omp_lib
  implicit none
  integer(omp_allocator_handle_kind) :: handle
  character :: variable(144 * 1024)
  logical :: has_room, aligned

  handle = make_allocator(4096)
  !$omp parallel num_threads(1) private(variable) allocate(handle : variable)
  aligned = is_aligned(variable, 4096)
  has_room = fits(144, handle)
  !$omp end parallel
  call expect(.not. has_room, 'a private copy takes room from the pool', 'it took none')
  call expect(aligned, 'a private copy has the alignment trait of 4096', 'it is less aligned')
  print '(a)', 'held'
contains
  include '../common.inc'
end program
