  integer function status_of_child(fill_pool)
    logical, intent(in) :: fill_pool
    interface
      integer(c_int) function fork() bind(c)
        import :: c_int
      end function
      integer(c_int) function wait_for_child(status) bind(c, name='wait')
        import :: c_int
        integer(c_int), intent(out) :: status
      end function
    end interface
    integer(omp_allocator_handle_kind) :: allocator
    integer(c_int) :: status
    if (fork() == 0) then
      allocator = make_allocator(16)
      if (fill_pool) then
        call require(c_associated(omp_alloc(1024_c_size_t * 192, allocator)), 'no block')
        call require(.not. fits(144, allocator), 'the pool does not fill')
      end if
      call declare(allocator)
      stop 42
    end if
    call require(wait_for_child(status) > 0, 'cannot start a process')
    status_of_child = status / 256
  end function

  ! `declare` asks for 144 KiB, and stops with 42 as soon as the variable is in scope.
  subroutine expect_end_when_full()
    integer :: status
    call require(status_of_child(.false.) == 42, 'it fails even when the variable fits')
    status = status_of_child(.true.)
    call require(status /= 77, 'the pool does not fill')
    call expect(status /= 42, 'the program ends when a null_fb allocator has no room for a variable', &
                'it carried on into the scope of the variable')
  end subroutine
