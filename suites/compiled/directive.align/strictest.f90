! Needs: directive directive_align
program main
  use iso_c_binding
  use omp_lib
  implicit none
  integer(omp_allocator_handle_kind) :: small_trait, large_trait
  integer :: round

  small_trait = make_allocator(32)
  large_trait = make_allocator(4096)
  do round = 1, 8
    ! Shifts the heap.
    call require(c_associated(omp_alloc(48_c_size_t * round, small_trait)), 'the pool is too small')
    call require(fits(8, small_trait), 'the pool is too small')
    call declare(small_trait, large_trait)
  end do
  print '(a)', 'held'
contains
  recursive subroutine declare(loose, strict)
    integer(omp_allocator_handle_kind), intent(in) :: loose, strict
    character :: by_clause(24), by_trait(24)
    !$omp allocate(by_clause) allocator(loose) align(2048)
    !$omp allocate(by_trait) allocator(strict) align(64)
    call expect(is_aligned(by_clause, 2048), 'align(2048) wins over a trait of 32', &
                'the variable is less aligned')
    call expect(is_aligned(by_trait, 4096), 'a trait of 4096 wins over align(64)', &
                'the variable is less aligned')
  end subroutine

  include '../common.inc'
end program
