"""usage: ffi.py LIBANYGPU LIBSCALE

Launches a kernel and takes a callback with ctypes alone: nothing in the API needs a macro or a C compiler.
"""

from __future__ import annotations

import sys
from ctypes import CDLL, CFUNCTYPE, Structure, addressof, byref, sizeof
from ctypes import c_char_p, c_int, c_size_t, c_uint32, c_uint64, c_void_p

MEMORY_PINNED = 2
ARG_POINTER = 3
ERROR_INVALID_HANDLE = 3


class Handle(Structure):
    _fields_ = [("bits", c_uint64)]


class Arg(Structure):
    _fields_ = [("value", c_void_p), ("size", c_size_t), ("type_class", c_int), ("reserved", c_uint32)]


class LaunchConfig(Structure):
    _fields_ = [
        ("grid", c_uint32 * 3),
        ("block", c_uint32 * 3),
        ("shared_bytes", c_size_t),
        ("attributes", c_void_p),
        ("attribute_count", c_size_t),
        ("reserved", c_uint64 * 2),
    ]


def main() -> None:
    gpu, kernels = CDLL(sys.argv[1]), CDLL(sys.argv[2])
    gpu.anygpu_error_detail.restype = c_char_p
    kernels.anygpu_export_scale.restype = c_void_p

    def check(status: int) -> None:
        if status != 0:
            sys.exit(gpu.anygpu_error_detail().decode())

    runtime, device, stream, memory = Handle(), Handle(), Handle(), c_void_p()
    check(gpu.anygpu_open(None, byref(runtime)))
    check(gpu.anygpu_device_get(runtime, 0, byref(device)))
    check(gpu.anygpu_stream_create(device, None, byref(stream)))
    check(gpu.anygpu_alloc(device, MEMORY_PINNED, c_size_t(sizeof(c_int)), 0, byref(memory)))
    assert memory.value
    number = c_int.from_address(memory.value)
    number.value = 14

    seen: list[int] = []
    callback = CFUNCTYPE(None, c_void_p)(lambda address: seen.append(c_int.from_address(address).value))
    kernel = c_void_p(kernels.anygpu_export_scale())
    config = LaunchConfig(grid=(1,), block=(1,))
    argument = Arg(addressof(memory), sizeof(memory), ARG_POINTER)
    check(gpu.anygpu_launch(stream, kernel, byref(config), byref(argument), c_size_t(1)))
    check(gpu.anygpu_host_call(stream, callback, memory, None))
    check(gpu.anygpu_stream_sync(stream))
    check(gpu.anygpu_free(runtime, memory))
    check(gpu.anygpu_close(runtime))

    assert gpu.anygpu_stream_sync(stream) == ERROR_INVALID_HANDLE
    assert b"anygpu_stream_sync" in gpu.anygpu_error_detail()
    print("14 scaled is", *seen)


if __name__ == "__main__":
    main()
