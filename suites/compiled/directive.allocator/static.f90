! Needs: directive_static
! Rests on: nothing
program main
  use iso_c_binding
  use omp_lib
  implicit none
  integer :: first

  first = count_calls()
  call expect(first == 11, 'static variables start with their initial values', 'one does not')
  call expect(count_calls() == 12, 'a static variable keeps its value between calls', 'it does not')
  print '(a)', 'held'
contains
  integer function count_calls()
    integer, save :: calls = 10
    !$omp allocate(calls) allocator(omp_large_cap_mem_alloc)

    calls = calls + 1
    count_calls = calls
  end function

  include '../common.inc'
end program
