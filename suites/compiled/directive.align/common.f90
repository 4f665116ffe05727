! Needs: directive_common directive_align
! Rests on: directive.allocator/static
program main
  use iso_c_binding
  use omp_lib
  implicit none
  character :: one(3), two(3)
  common /first/ one
  common /second/ two
  !$omp allocate(/first/, /second/) allocator(omp_default_mem_alloc) align(4096)

  call expect(is_aligned(one, 4096) .and. is_aligned(two, 4096), &
              'static variables have the alignment of 4096 that was asked for', 'one is less aligned')
  print '(a)', 'held'
contains
  include '../common.inc'
end program
