integer(c_int) function reaches_a_device() bind(c)
  use iso_c_binding
  use omp_lib
  implicit none
  logical :: on_host

  !$omp target map(from : on_host)
  on_host = omp_is_initial_device()
  !$omp end target
  reaches_a_device = merge(0, 1, on_host)
end function
