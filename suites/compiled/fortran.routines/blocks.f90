! Needs: routines_of_5_1
program main
  use iso_c_binding
  use omp_lib
  implicit none
  integer(omp_allocator_handle_kind) :: handle
  integer(c_size_t), parameter :: length = 4096
  integer(c_int8_t), pointer :: bytes(:)
  type(c_ptr) :: block

  handle = make_allocator(16)
  block = omp_aligned_alloc(2048_c_size_t, length, handle)
  call view(2048)
  bytes = 7
  block = omp_realloc(block, 2 * length, handle, handle)
  call view(1)
  call expect(all(bytes == 7), 'omp_realloc keeps the contents', 'they have changed')
  call omp_free(block, handle)
  block = omp_calloc(2_c_size_t, length, handle)
  call view(1)
  call expect(all(bytes == 0), 'omp_calloc gives zeros', 'it does not')
  bytes = 7
  call omp_free(block, handle)
  block = omp_aligned_calloc(2048_c_size_t, 2_c_size_t, length, handle)
  call view(2048)
  call expect(all(bytes == 0), 'omp_aligned_calloc gives zeros', 'it does not')
  call omp_free(block, handle)
  print '(a)', 'held'
contains
  subroutine view(alignment)
    integer, intent(in) :: alignment

    call require(c_associated(block), 'a request was refused')
    call expect(mod(transfer(block, 0_c_intptr_t), int(alignment, c_intptr_t)) == 0, &
                'a block has the alignment that was asked for', 'it is less aligned')
    call c_f_pointer(block, bytes, [length])
  end subroutine

  include '../common.inc'
end program
