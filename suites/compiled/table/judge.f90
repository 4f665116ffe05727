! A form runs one construct that gives v, of n elements, to the allocate clause. It records the
! addresses of up to two copies in at(0) and at(1), and that of the original in at(4). The other
! three stay 0 if the values are right.
subroutine judge(address, aspect) bind(c)
  use iso_c_binding
  use omp_lib
  implicit none
  type(c_funptr), value :: address
  integer(c_int), value :: aspect
  integer, parameter :: values = 0, joint_allocator = 2, alignment = 3, release = 4, ending = 5
  integer, parameter :: large_pool = 16384, carried_on = 42 * 256, segmentation_fault = 11
  interface
    subroutine form_t(pool, n, at) bind(c)
      import
      integer(omp_allocator_handle_kind) :: pool
      integer(c_int) :: n
      integer(c_intptr_t) :: at(0:5)
    end subroutine
    integer(c_int) function fork() bind(c)
      import
    end function
    integer(c_int) function wait_for_child(status) bind(c, name='wait')
      import
      integer(c_int), intent(out) :: status
    end function
  end interface
  procedure(form_t), pointer :: form
  logical :: needs_room, aligned

  call c_f_procpointer(address, form)
  select case (aspect)
  case (values)
    aligned = is_always_aligned(make_pool(4096, large_pool), 1)
  case (alignment)
    call expect(is_always_aligned(make_pool(1, large_pool), 512), &
                'a private copy has the alignment of 512 that was asked for', 'it is less aligned')
  case (release)
    call judge_release()
  case (ending)
    call judge_abort()
  case default
    ! Copies that share a block need not each be aligned, but the block needs room.
    needs_room = .false.
    if (aspect == joint_allocator) needs_room = status_without_room() /= carried_on
    aligned = is_always_aligned(make_pool(4096, large_pool), 4096)
    call expect(aligned .or. needs_room, &
                'a private copy comes from the allocator, whose alignment is 4096', &
                'it comes from elsewhere')
  end select
contains
  ! Returns whether the copies have that alignment. With 0, their values do not matter either.
  logical function run(pool, multiple)
    integer(omp_allocator_handle_kind), value :: pool
    integer, intent(in) :: multiple
    integer(c_intptr_t) :: at(0:5)
    integer(c_int) :: n

    at = 0
    n = 25
    call form(pool, n, at)
    if (multiple > 0 .and. (all(at(0:1) == 0) .or. any(at([2, 3, 5]) /= 0))) then
      print '(a)', 'about: values'
      call expect(.false., 'the variable and its copies have their values', 'a value is wrong')
    end if
    call require(at(0) /= at(4) .and. at(1) /= at(4), 'the original serves as the copy')
    run = all(mod(at(0:1), int(max(multiple, 1), c_intptr_t)) == 0)
  end function

  logical function is_always_aligned(pool, multiple)
    integer(omp_allocator_handle_kind), intent(in) :: pool
    integer, intent(in) :: multiple
    integer :: round

    do round = 1, 4
      ! Shifts the heap.
      call require(c_associated(omp_alloc(48_c_size_t * round, pool)), 'the pool is too small')
      ! Or each thread would get the block of the round before, and any luck with it.
      !$omp parallel num_threads(2)
      call require(c_associated(omp_alloc(4_c_size_t, pool)), 'the pool is too small')
      !$omp end parallel
      is_always_aligned = run(pool, multiple)
      if (.not. is_always_aligned) return
    end do
  end function

  ! Returns the wait status of a process in which no copy fits.
  integer(c_int) function status_without_room() result(status)
    integer(omp_allocator_handle_kind) :: pool
    type(omp_alloctrait) :: traits(2)

    if (fork() == 0) then
      traits = [omp_alloctrait(omp_atk_pool_size, 1), &
                omp_alloctrait(omp_atk_fallback, omp_atv_null_fb)]
      pool = omp_init_allocator(omp_default_mem_space, 2, traits)
      call require(pool /= omp_null_allocator, 'the allocator was refused')
      call require(.not. c_associated(omp_alloc(4_c_size_t, pool)), &
                   'a pool of one byte does not work')
      aligned = run(pool, 0)
      stop 42
    end if
    call require(wait_for_child(status) > 0, 'cannot start a process')
    if (status == 77 * 256) stop 77
    if (status == 127 * 256) stop 127
  end function

  subroutine judge_abort()
    integer(c_int) :: status

    status = status_without_room()
    call expect(status /= carried_on, &
                'the program ends when a null_fb allocator has no room for a private copy', &
                "it carried on into the variable's scope")
    if (iand(status, 127_c_int) /= segmentation_fault) return
    call require(run(make_pool(4096, large_pool), 4096), &
                 'the copy is not known to come from the allocator')
    print '(a)', 'note: the program ended, but by SIGSEGV'
    stop 77
  end subroutine

  ! In bytes, since a lost copy may be small.
  integer(c_size_t) function room_in(pool) result(room)
    integer(omp_allocator_handle_kind), intent(in) :: pool
    type(c_ptr) :: block
    integer :: bit

    room = 0
    do bit = 23, 0, -1
      block = omp_alloc(ibset(room, bit), pool)
      if (.not. c_associated(block)) cycle
      room = ibset(room, bit)
      call omp_free(block, pool)
    end do
  end function

  ! A runtime may keep some room for itself, so only a loss that goes on counts.
  subroutine judge_release()
    integer(omp_allocator_handle_kind) :: pool
    integer(c_size_t) :: room
    integer :: series, round

    pool = make_pool(4096, large_pool)
    do round = 1, 2
      call require(run(pool, 4096), 'the copy is not known to come from the allocator')
    end do
    do series = 0, 2
      room = room_in(pool)
      call require(room > 256 * large_pool, 'the pool is too small')
      do round = 1, 2 * 8**series
        aligned = run(pool, 1)
      end do
      if (room_in(pool) >= room) return
    end do
    call expect(.false., 'the pool has its room back when the construct ends', 'it is still taken')
  end subroutine

  include '../common.inc'
end subroutine
