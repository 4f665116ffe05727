! Needs: directive_static directive_align
! Rests on: directive.allocator/static
program main
  use iso_c_binding
  use omp_lib
  implicit none
  character, save :: one(3) = 'a', two(3) = 'b'
  !$omp allocate(one, two) allocator(omp_default_mem_alloc) align(4096)

  call expect(is_aligned(one, 4096) .and. is_aligned(two, 4096), &
              'static variables have the alignment of 4096 that was asked for', 'one is less aligned')
  print '(a)', 'held'
contains
  include '../common.inc'
end program
