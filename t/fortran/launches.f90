! Kernels, callbacks and graphs on managed arrays.
module launch_tests
    use, intrinsic :: iso_c_binding
    use anygpu
    use tap
    implicit none
    private
    public :: test_kernel_and_callback, test_arguments, test_graph

    procedure(anygpu_export), bind(c, name="anygpu_export_scale") :: scale_kernel
    procedure(anygpu_export), bind(c, name="anygpu_export_combine") :: combine_kernel

    integer, parameter :: n = 1000
    type(anygpu_launch_config), parameter :: over_n = anygpu_launch_config(grid=anygpu_dim3(4), block=anygpu_dim3(256))

    type :: tally
        real(c_double), pointer :: values(:)
        integer :: total = 0
    end type

contains

    subroutine add_up(data) bind(c)
        type(c_ptr), value :: data
        type(tally), pointer :: state
        call c_f_pointer(data, state)
        state%total = nint(sum(state%values))
    end subroutine

    subroutine test_kernel_and_callback(runtime, device, stream)
        type(anygpu_runtime), intent(in) :: runtime
        type(anygpu_device), intent(in) :: device
        type(anygpu_stream), intent(in) :: stream
        type(tally), target :: state
        type(anygpu_attribute), target :: attributes(2)
        type(anygpu_launch_config) :: config
        real(c_double), pointer :: x(:)
        integer :: i

        call anygpu_check(anygpu_allocate(device, x, [n], lower=[0]))
        x = [(i, i=0, n - 1)]
        state%values => x
        attributes = [anygpu_attribute_of(ANYGPU_ATTRIBUTE_PRIORITY, -1), &
                      anygpu_attribute_of(ANYGPU_ATTRIBUTE_CLUSTER_SIZE, anygpu_dim3(0))]
        config = over_n
        config%attributes = c_loc(attributes)
        config%attribute_count = size(attributes)

        call anygpu_check(anygpu_managed_prefetch(stream, x, 0))
        call anygpu_check(anygpu_launch(stream, scale_kernel(), config, [anygpu_pass(n), anygpu_pass(3d0), anygpu_pass(x)]))
        call anygpu_check(anygpu_host_call(stream, add_up, c_loc(state)))
        call anygpu_check(anygpu_stream_sync(stream))
        call ok(all(nint(x) == [(3 * i, i=0, n - 1)]), "a kernel changes a managed array")
        call ok(state%total == 3 * n * (n - 1) / 2, "a callback sees the kernel's result")

        attributes(2) = anygpu_attribute_of(ANYGPU_ATTRIBUTE_SHARED_CARVEOUT, 137)
        call refused(anygpu_launch(stream, scale_kernel(), config, [anygpu_pass(n), anygpu_pass(3d0), anygpu_pass(x)]), &
                     ANYGPU_ERROR_INVALID_VALUE, "137", "an attribute's value reaches the library")
        call anygpu_check(anygpu_deallocate(runtime, x))
    end subroutine

    subroutine test_arguments(runtime, device, stream)
        type(anygpu_runtime), intent(in) :: runtime
        type(anygpu_device), intent(in) :: device
        type(anygpu_stream), intent(in) :: stream
        type, bind(c) :: line
            real(c_double) :: slope, intercept
        end type
        type(anygpu_launch_config), parameter :: once = anygpu_launch_config(grid=anygpu_dim3(1), block=anygpu_dim3(1))
        integer(c_int64_t), parameter :: large = 2_c_int64_t**40
        type(line), target :: f
        real(c_double), pointer :: x(:)

        call anygpu_check(anygpu_allocate(device, x, [4]))
        f = line(2, 5)
        call anygpu_check(anygpu_launch(stream, combine_kernel(), once, &
            [anygpu_pass(large + 1), anygpu_pass(8.0), anygpu_pass(c_loc(f), c_sizeof(f)), anygpu_pass(x(3:))]))
        call anygpu_check(anygpu_stream_sync(stream))
        call ok(nint(x(3), c_int64_t) == 2 * large + 15, "expressions, a struct and a contiguous section are passed")

        call refused(anygpu_launch(stream, scale_kernel(), once, [anygpu_pass(2), anygpu_pass(3d0), anygpu_pass(x(::2))]), &
                     ANYGPU_ERROR_INVALID_VALUE, "argument 3 is a section that is not contiguous", "a strided section")
        call refused(anygpu_launch(stream, scale_kernel(), once, [anygpu_pass(2), anygpu_pass(3.0), anygpu_pass(x)]), &
                     ANYGPU_ERROR_INVALID_ARGUMENTS, "scale", "single precision for a double")
        call refused(anygpu_launch(stream, scale_kernel(), once, [anygpu_pass(2), anygpu_pass(3d0), anygpu_pass(x(3))]), &
                     ANYGPU_ERROR_INVALID_ARGUMENTS, "scale", "an element for a pointer")
        if (backend == "mock") call claim_mismatches(runtime)
        call anygpu_check(anygpu_deallocate(runtime, x))
    end subroutine

    subroutine claim_mismatches(runtime)
        type(anygpu_runtime), intent(in) :: runtime
        type(c_ptr) :: address
        type(anygpu_mock_finding), pointer :: finding
        integer(c_int64_t) :: times
        times = 0
        call anygpu_check(anygpu_mock_finding_claim(runtime, "leak", address))
        call ok(.not. c_associated(address), "a claim by name passes over other findings")
        do
            call anygpu_check(anygpu_mock_finding_claim(runtime, out=address))
            if (.not. c_associated(address)) exit
            call c_f_pointer(address, finding)
            call ok(anygpu_string(finding%name) == "arg-size-mismatch", "a finding has its name")
            times = times + finding%count
        end do
        call ok(times == 2, "both wrong arguments are findings")
    end subroutine

    subroutine test_graph(runtime, device, stream)
        type(anygpu_runtime), intent(in) :: runtime
        type(anygpu_device), intent(in) :: device
        type(anygpu_stream), intent(in) :: stream
        type(tally), target :: state
        type(anygpu_graph) :: graph
        type(anygpu_node) :: scaling, adding
        type(anygpu_executable) :: executable

        call anygpu_check(anygpu_allocate(device, state%values, [n]))
        state%values = 1
        call anygpu_check(anygpu_graph_create(device, graph))
        call anygpu_check(anygpu_graph_add_kernel(graph, [anygpu_node ::], 0_c_size_t, scale_kernel(), over_n, &
                                                  [anygpu_pass(n), anygpu_pass(2d0), anygpu_pass(state%values)], scaling))
        call anygpu_check(anygpu_graph_add_host(graph, [scaling], 1_c_size_t, &
                                                anygpu_host_params(fn=c_funloc(add_up), data=c_loc(state)), adding))
        call anygpu_check(anygpu_graph_instantiate(graph, executable))
        call anygpu_check(anygpu_executable_launch(stream, executable))
        call anygpu_check(anygpu_executable_set_args(executable, scaling, &
                                                     [anygpu_pass(n), anygpu_pass(5d0), anygpu_pass(state%values)]))
        call anygpu_check(anygpu_executable_launch(stream, executable))
        call anygpu_check(anygpu_stream_sync(stream))
        call ok(state%total == 10 * n, "a graph runs with its first arguments, then with new ones")
        call anygpu_check(anygpu_executable_destroy(executable))
        call anygpu_check(anygpu_graph_destroy(graph))
        call anygpu_check(anygpu_deallocate(runtime, state%values))
    end subroutine
end module
