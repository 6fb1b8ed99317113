! Typed arrays: bounds, sizes, copies and refusals.
module array_tests
    use, intrinsic :: iso_c_binding
    use anygpu
    use tap
    implicit none
    private
    public :: test_bounds, test_bad_shapes, test_copies, test_large_array

contains

    logical function is_managed(runtime, address, bytes)
        type(anygpu_runtime), intent(in) :: runtime
        type(c_ptr), intent(in) :: address
        integer(c_size_t), intent(in) :: bytes
        type(anygpu_pointer_info) :: info
        call anygpu_check(anygpu_pointer_query(runtime, address, info))
        is_managed = info%kind == ANYGPU_MEMORY_MANAGED .and. info%size == bytes .and. c_associated(info%base, address)
    end function

    subroutine test_bounds(runtime, device)
        type(anygpu_runtime), intent(in) :: runtime
        type(anygpu_device), intent(in) :: device
        integer(c_int32_t), pointer :: a(:)
        integer(c_int64_t), pointer :: b(:, :)
        real(c_float), pointer :: c(:, :, :)
        real(c_double), pointer :: d(:, :, :, :)
        complex(c_double_complex), pointer :: empty(:, :)
        type(c_ptr) :: address
        type(anygpu_pointer_info) :: info

        call anygpu_check(anygpu_allocate(device, a, [7]))
        call anygpu_check(anygpu_allocate(device, b, [3_c_int64_t, 5_c_int64_t], lower=[2_c_int64_t**40, -1_c_int64_t]))
        call anygpu_check(anygpu_allocate(device, c, [2, 3, 4], lower=[0, 0, 0]))
        call anygpu_check(anygpu_allocate(device, d, [2, 3, 4, 5], lower=[-1, 0, 1, 2]))
        call ok(lbound(a, 1) == 1 .and. ubound(a, 1) == 7, "bounds start at 1")
        call ok(all(ubound(b, kind=c_int64_t) == [2_c_int64_t**40 + 2, 3_c_int64_t]), "bounds have 64 bits")
        call ok(all(lbound(c) == 0) .and. all(ubound(c) == [1, 2, 3]), "rank 3 has its bounds")
        call ok(all(lbound(d) == [-1, 0, 1, 2]) .and. all(ubound(d) == [0, 2, 4, 6]), "rank 4 has its bounds")
        call ok(is_managed(runtime, c_loc(a), 28_c_size_t), "32-bit integers are managed, and their size is right")
        call ok(is_managed(runtime, c_loc(b), 120_c_size_t), "so are 64-bit integers")
        call ok(is_managed(runtime, c_loc(c), 96_c_size_t), "so is single precision")
        call ok(is_managed(runtime, c_loc(d), 960_c_size_t), "so is double precision")

        address = c_loc(d)
        call anygpu_check(anygpu_deallocate(runtime, a))
        call anygpu_check(anygpu_deallocate(runtime, b))
        call anygpu_check(anygpu_deallocate(runtime, c))
        call anygpu_check(anygpu_deallocate(runtime, d))
        call ok(.not. (associated(a) .or. associated(b) .or. associated(c) .or. associated(d)), "a free nullifies")
        call anygpu_check(anygpu_pointer_query(runtime, address, info))
        call ok(info%kind == ANYGPU_MEMORY_UNREGISTERED, "a free frees")
        call ok(anygpu_deallocate(runtime, a) == ANYGPU_OK, "a null pointer can be freed")

        call anygpu_check(anygpu_allocate(device, empty, [4, 0]))
        call ok(associated(empty) .and. all(shape(empty) == [4, 0]), "an empty array is associated")
        call anygpu_check(anygpu_deallocate(runtime, empty))
        call ok(.not. associated(empty), "an empty array can be freed")
    end subroutine

    ! None of these reaches the backend.
    subroutine test_bad_shapes(device)
        type(anygpu_device), intent(in) :: device
        real(c_double), pointer :: a(:, :)
        integer(c_int64_t), parameter :: big = 2_c_int64_t**31
        integer, parameter :: invalid = ANYGPU_ERROR_INVALID_VALUE
        call refused(anygpu_allocate(device, a, [2 * big, 2 * big]), invalid, "overflows", "elements overflow")
        call refused(anygpu_allocate(device, a, [big, big]), invalid, "overflows", "bytes overflow")
        call refused(anygpu_allocate(device, a, [big, big], lower=[huge(big), big]), invalid, "bounds", "bounds overflow")
        call refused(anygpu_allocate(device, a, [3, -1]), invalid, "negative: 3 -1", "a negative extent")
        call refused(anygpu_allocate(device, a, [3]), invalid, "rank 2", "too few extents")
        call refused(anygpu_allocate(device, a, [3, 3], lower=[0, 0, 0]), invalid, "rank 2", "too many lower bounds")
        call ok(.not. associated(a), "a failure leaves the pointer null")
    end subroutine

    subroutine test_copies(runtime, device, stream)
        type(anygpu_runtime), intent(in) :: runtime
        type(anygpu_device), intent(in) :: device
        type(anygpu_stream), intent(in) :: stream
        integer, parameter :: invalid = ANYGPU_ERROR_INVALID_VALUE
        integer, pointer :: on_device(:, :), section(:, :)
        integer, target :: sent(12), received(4, 2)
        type(c_ptr) :: address
        integer(c_size_t) :: bytes
        integer :: i

        sent = [(i, i=1, 12)]
        call anygpu_check(anygpu_allocate(device, on_device, [4, 3], kind=ANYGPU_MEMORY_DEVICE))
        call anygpu_check(anygpu_copy(stream, on_device, sent))
        call anygpu_check(anygpu_copy_blocking(stream, received, on_device(:, 2:3)))
        call ok(all(reshape(received, [8]) == sent(5:)), "whole columns are copied")
        call anygpu_check(anygpu_locate(on_device(:, 3), address, bytes))
        call ok(bytes == 16 .and. c_associated(address, c_loc(on_device(1, 3))), "a column is located")

        call refused(anygpu_copy(stream, on_device(1, :), sent(:3)), invalid, "`to` is a section", "a row as target")
        call refused(anygpu_copy(stream, on_device, sent(12:1:-1)), invalid, "`from` is a section", "a reversed source")
        call refused(anygpu_copy(stream, on_device, sent(:5)), invalid, "12 elements, and `from` has 5", "unequal sizes")
        call refused(anygpu_locate(on_device(:2, :), address, bytes), invalid, "not contiguous", "locating part of each column")
        section => on_device(::2, :)
        call refused(anygpu_deallocate(runtime, section), invalid, "not contiguous", "freeing a section")
        call ok(associated(section), "a refused free leaves the pointer alone")
        call anygpu_check(anygpu_deallocate(runtime, on_device))
    end subroutine

    ! For the mock alone: so much managed memory is unkind to a shared GPU.
    subroutine test_large_array(runtime, device)
        type(anygpu_runtime), intent(in) :: runtime
        type(anygpu_device), intent(in) :: device
        real(c_float), pointer :: a(:, :, :)
        integer(c_size_t), parameter :: expected = 4_c_size_t * 1024 * 1024 * 513
        type(c_ptr) :: address
        integer(c_size_t) :: bytes
        call anygpu_check(anygpu_allocate(device, a, [1024, 1024, 513]))
        call ok(is_managed(runtime, c_loc(a), expected), "an array can be larger than 2 GiB")
        call anygpu_check(anygpu_locate(a, address, bytes))
        call ok(bytes == expected, "its size is reported in 64 bits")
        a(1, 1, 1) = 1
        a(1024, 1024, 513) = 2
        call ok(nint(a(1, 1, 1) + a(1024, 1024, 513)) == 3, "both of its ends hold values")
        call anygpu_check(anygpu_deallocate(runtime, a))
    end subroutine
end module
