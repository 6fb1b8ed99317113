! Runs the Fortran tests on the mock, and on CUDA where there is a GPU.
program module_test
    use anygpu
    use array_tests
    use launch_tests
    use tap
    implicit none
    call test_backend("mock")
    call test_backend("cuda")
    call done()

contains

    subroutine test_backend(name)
        character(*), intent(in) :: name
        type(anygpu_runtime) :: runtime
        type(anygpu_device) :: device
        type(anygpu_stream) :: stream
        integer :: status
        backend = name
        status = anygpu_open(backend, runtime)
        if (any(status == [ANYGPU_ERROR_BACKEND_NOT_BUILT, ANYGPU_ERROR_NO_DRIVER, ANYGPU_ERROR_STUB_DRIVER, &
                           ANYGPU_ERROR_NO_DEVICE])) then
            call ok(name /= "mock", "# SKIP " // anygpu_error_detail())
            return
        end if
        call anygpu_check(status)
        call anygpu_check(anygpu_device_get(runtime, 0, device))
        call anygpu_check(anygpu_stream_create(device, out=stream))
        call test_texts(runtime, device)
        call test_bounds(runtime, device)
        call test_bad_shapes(device)
        call test_copies(runtime, device, stream)
        call test_kernel_and_callback(runtime, device, stream)
        call test_arguments(runtime, device, stream)
        call test_graph(runtime, device, stream)
        if (name == "mock") call test_large_array(runtime, device)
        call ok(anygpu_close(runtime) == ANYGPU_OK, "the runtime closes with nothing to report")
    end subroutine

    subroutine test_texts(runtime, device)
        type(anygpu_runtime), intent(in) :: runtime
        type(anygpu_device), intent(in) :: device
        type(anygpu_device_properties) :: properties
        type(anygpu_runtime) :: other
        character(:), allocatable :: text
        call anygpu_check(anygpu_runtime_get_backend(runtime, text))
        call ok(text == backend .and. len(text) == 4, "a text comes back through a parameter")
        call ok(anygpu_status_name(ANYGPU_NOT_READY) == "ANYGPU_NOT_READY", "a text comes back as a result")
        call anygpu_check(anygpu_device_get_properties(device, properties))
        text = anygpu_string(properties%name)
        call ok(len(text) > 0 .and. index(text, achar(0)) == 0, "the name, " // text // ", comes out of a struct")
        call refused(anygpu_open("abacus   ", other), ANYGPU_ERROR_INVALID_VALUE, "abacus", "an unknown backend")
    end subroutine
end program
