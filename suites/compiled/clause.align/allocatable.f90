! Needs: allocators allocators_align
! Rests on: allocatable.allocator/named
program main
  use iso_c_binding
  use omp_lib
  implicit none
  integer(omp_allocator_handle_kind) :: handle
  character, allocatable :: listed(:)
  integer :: round

  handle = make_allocator(32)
  do round = 1, 8
    ! Shifts the heap.
    call require(c_associated(omp_alloc(48_c_size_t * round, handle)), 'the pool is too small')
    call require(fits(8, handle), 'the pool is too small')
    !$omp allocators allocate(allocator(handle), align(2048) : listed)
    allocate(listed(24))
    call expect(is_aligned(listed, 2048), 'align(2048) wins over a trait of 32', &
                'the variable is less aligned')
    deallocate(listed)
  end do
  print '(a)', 'held'
contains
  include '../common.inc'
end program
