! The set-up of every program, with no directive.
program main
  use iso_c_binding
  use omp_lib
  implicit none

  call require(fits(1, make_allocator(4096)), 'the allocator does not serve')
  print '(a)', 'held'
contains
  include '../common.inc'
end program
