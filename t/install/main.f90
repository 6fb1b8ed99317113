program main
    use anygpu
    implicit none
    procedure(anygpu_export), bind(c, name="anygpu_export_scale") :: scale_kernel
    type(anygpu_runtime) :: runtime
    type(anygpu_device) :: device
    type(anygpu_stream) :: stream
    type(anygpu_launch_config) :: config
    integer, pointer :: x(:)

    call anygpu_check(anygpu_open("", runtime))
    call anygpu_check(anygpu_device_get(runtime, 0, device))
    call anygpu_check(anygpu_stream_create(device, out=stream))
    call anygpu_check(anygpu_allocate(device, x, [1]))
    x = 14
    config = anygpu_launch_config(grid=anygpu_dim3(1), block=anygpu_dim3(1))
    call anygpu_check(anygpu_launch(stream, scale_kernel(), config, [anygpu_pass(x)]))
    call anygpu_check(anygpu_stream_sync(stream))
    print "(a, i0)", "14 scaled is ", x
    call anygpu_check(anygpu_deallocate(runtime, x))
    call anygpu_check(anygpu_close(runtime))
end program
