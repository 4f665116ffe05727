  ! Build with -fopenmp. Exits with 0 if the rule holds, 1 if not, and 77 if it cannot tell.

  subroutine require(met, otherwise)
    logical, intent(in) :: met
    character(*), intent(in) :: otherwise
    if (met) return
    print '(2a)', 'skip: ', otherwise
    stop 77
  end subroutine

  subroutine expect(held, expected, otherwise)
    logical, intent(in) :: held
    character(*), intent(in) :: expected, otherwise
    if (held) return
    print '(2a)', 'expected: ', expected, 'observed: ', otherwise
    stop 1
  end subroutine

  logical function is_aligned(variable, alignment)
    character, target :: variable(*)
    integer, intent(in) :: alignment
    integer(c_intptr_t), volatile :: address
    address = transfer(c_loc(variable), address)
    is_aligned = mod(address, int(alignment, c_intptr_t)) == 0
  end function

  logical function fits(kib, allocator)
    integer, intent(in) :: kib
    integer(omp_allocator_handle_kind), intent(in) :: allocator
    type(c_ptr) :: block
    block = omp_alloc(1024_c_size_t * kib, allocator)
    fits = c_associated(block)
    if (fits) call omp_free(block, allocator)
  end function

  ! A null_fb allocator, on whose traits omp_alloc has been seen to act.
  function make_pool(alignment, kib) result(allocator)
    integer, intent(in) :: alignment, kib
    integer(omp_allocator_handle_kind) :: allocator
    type(omp_alloctrait) :: traits(3)
    type(c_ptr) :: block
    traits = [omp_alloctrait(omp_atk_alignment, alignment), &
              omp_alloctrait(omp_atk_pool_size, kib * 1024), &
              omp_alloctrait(omp_atk_fallback, omp_atv_null_fb)]
    allocator = omp_init_allocator(omp_default_mem_space, 3, traits)
    call require(allocator /= omp_null_allocator, 'the allocator was refused')
    block = omp_alloc(1024_c_size_t * 192, allocator)
    call require(c_associated(block), 'omp_alloc gave no block')
    call require(mod(transfer(block, 0_c_intptr_t), int(alignment, c_intptr_t)) == 0, &
                 'omp_alloc gave no aligned block')
    call omp_free(block, allocator)
    call require(fits(192, allocator), 'the pool does not work')
    call require(.not. fits(kib + 1, allocator), 'the pool does not work')
  end function

  ! One variable of 144 KiB fits its pool with room to spare; two do not.
  function make_allocator(alignment) result(allocator)
    integer, intent(in) :: alignment
    integer(omp_allocator_handle_kind) :: allocator

    allocator = make_pool(alignment, 256)
  end function
