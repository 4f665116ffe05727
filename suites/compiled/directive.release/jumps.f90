! Needs: directive
! Rests on: directive.release/scope
program main
  use iso_c_binding
  use omp_lib
  implicit none

  call jump(make_allocator(16))
  print '(a)', 'held'
contains
  recursive subroutine jump(handle)
    integer(omp_allocator_handle_kind), intent(in) :: handle
    integer :: round

    do round = 1, 3
      call expect(fits(144, handle), 'the pool has its room back after cycle', 'it is still taken')
      block
        character :: variable(144 * 1024)
        !$omp allocate(variable) allocator(handle)

        if (is_aligned(variable, 1)) &
          call require(.not. fits(144, handle), 'the variable takes no room from the pool')
        if (round == 1) cycle
        exit
      end block
    end do
    call expect(fits(144, handle), 'the pool has its room back after exit', 'it is still taken')
  end subroutine

  include '../common.inc'
end program
