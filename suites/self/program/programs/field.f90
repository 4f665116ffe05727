! Takes 12 MiB from an allocator of its own in the high-bandwidth space.
program field
  use iso_c_binding
  use omp_lib
  implicit none
  integer, parameter :: points = 3 * 1024 * 1024
  integer(omp_allocator_handle_kind) :: hbw
  real(c_float), pointer :: values(:)
  type(c_ptr) :: block

  hbw = omp_init_allocator(omp_high_bw_mem_space, 1, &
                           [omp_alloctrait(omp_atk_fallback, omp_atv_null_fb)])
  block = omp_alloc(4_c_size_t * points, hbw) ! the request
  if (.not. c_associated(block)) stop 3
  call c_f_pointer(block, values, [points])
  values = 1
  print *, sum(values)
  call omp_free(block, hbw)
  call omp_destroy_allocator(hbw)
end program field
