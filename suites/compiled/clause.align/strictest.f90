! Needs: clause clause_align
program main
  use iso_c_binding
  use omp_lib
  implicit none
  integer(omp_allocator_handle_kind) :: loose, strict
  character :: by_clause(24), by_trait(24)
  integer :: round

  loose = make_allocator(32)
  strict = make_allocator(4096)
  do round = 1, 8
    ! Shifts the heap.
    call require(c_associated(omp_alloc(48_c_size_t * round, loose)), 'the pool is too small')
    call require(fits(8, loose), 'the pool is too small')
    !$omp parallel num_threads(1) private(by_clause, by_trait) &
    !$omp   allocate(allocator(loose), align(2048) : by_clause) &
    !$omp   allocate(allocator(strict), align(64) : by_trait)
    call expect(is_aligned(by_clause, 2048), 'align(2048) wins over a trait of 32', &
                'the copy is less aligned')
    call expect(is_aligned(by_trait, 4096), 'a trait of 4096 wins over align(64)', &
                'the copy is less aligned')
    !$omp end parallel
  end do
  print '(a)', 'held'
contains
  include '../common.inc'
end program
