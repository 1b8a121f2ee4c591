"""Compute on one GPU and time its copies, with the driver's libcuda alone.

`exercise` belongs in a process of its own: libcuda reads CUDA_VISIBLE_DEVICES once, any call may hang, and the end of
the process is what frees the GPU.
"""

import ctypes
import os
from array import array
from ctypes import byref, c_char_p, c_float, c_int, c_size_t, c_uint64, c_void_p
from typing import Any, Callable

MAX_COPY_BYTES = 256 << 20
SAMPLES = 7
DEVICE_COPIES_PER_SAMPLE = 20  # One copy within a GPU is too short to time well.
_SAMPLING_MS = 150
_BLOCKS, _THREADS, _FACTOR = 256, 256, 1664525
_WORDS = _BLOCKS * _THREADS

# words[i] = words[i] * _FACTOR + i. The driver compiles PTX for the GPU at hand; this version suits Kepler and later.
_PTX = b"""
.version 4.0
.target sm_30
.address_size 64
.visible .entry mix(.param .u64 words) {
    .reg .u32 %block, %size, %thread, %i, %word;
    .reg .u64 %at, %offset;
    ld.param.u64 %at, [words];
    cvta.to.global.u64 %at, %at;
    mov.u32 %block, %ctaid.x;
    mov.u32 %size, %ntid.x;
    mov.u32 %thread, %tid.x;
    mad.lo.u32 %i, %block, %size, %thread;
    mul.wide.u32 %offset, %i, 4;
    add.u64 %at, %at, %offset;
    ld.global.u32 %word, [%at];
    mad.lo.u32 %word, %word, FACTOR, %i;
    st.global.u32 [%at], %word;
    ret;
}
""".replace(b"FACTOR", b"%d" % _FACTOR)


class _CudaError(Exception):
    """Its one argument is `exercise`'s answer."""


def exercise(device: str) -> "dict[str, Any]":
    """Return `correct` and the bandwidths, or `error` with the CUDA `status` (None if libcuda did not load)."""
    # The cache of compiled kernels would be a write to the user's home.
    os.environ.update(CUDA_VISIBLE_DEVICES=device, CUDA_CACHE_DISABLE="1")
    try:
        gpu = _Gpu(ctypes.CDLL("libcuda.so.1"))
        if not gpu.computes_correctly():
            return {"correct": False}
        return {"correct": True, **gpu.bandwidths()}
    except (OSError, AttributeError) as error:
        return {"error": str(error), "status": None}
    except _CudaError as error:
        return dict(error.args[0])


class _Gpu:
    """The one visible GPU, with a pinned buffer on the host and two on the device."""

    def __init__(self, library: ctypes.CDLL) -> None:
        self.library = library
        device, free, total = c_int(), c_size_t(), c_size_t()
        self.call("cuInit", 0)
        self.call("cuDeviceGet", byref(device), 0)
        self.call("cuCtxCreate_v2", byref(c_void_p()), 0, device)
        self.call("cuMemGetInfo_v2", byref(free), byref(total))
        self.size = max(4 * _WORDS, min(MAX_COPY_BYTES, free.value // 8 >> 20 << 20))
        self.host, self.first, self.second = c_void_p(), c_uint64(), c_uint64()
        self.call("cuMemAlloc_v2", byref(self.first), c_size_t(self.size))
        self.call("cuMemAlloc_v2", byref(self.second), c_size_t(self.size))
        self.call("cuMemAllocHost_v2", byref(self.host), c_size_t(self.size))

    def call(self, function: str, *arguments: Any) -> None:
        status = getattr(self.library, function)(*arguments)
        if status:
            name = c_char_p()
            self.library.cuGetErrorName(status, byref(name))
            text = (name.value or b"an error").decode()
            raise _CudaError({"error": f"{function} returned {text} ({status})", "status": status})

    def upload(self, size: int) -> None:
        self.call("cuMemcpyHtoDAsync_v2", self.first, self.host, c_size_t(size), None)

    def move(self, size: int) -> None:
        self.call("cuMemcpyDtoDAsync_v2", self.second, self.first, c_size_t(size), None)

    def download(self, size: int) -> None:
        self.call("cuMemcpyDtoHAsync_v2", self.host, self.second, c_size_t(size), None)

    def computes_correctly(self) -> bool:
        """Send random words through the kernel and all three kinds of copy. What an earlier run left cannot pass."""
        data = os.urandom(4 * _WORDS)
        module, kernel = c_void_p(), c_void_p()
        self.call("cuModuleLoadData", byref(module), _PTX)
        self.call("cuModuleGetFunction", byref(kernel), module, b"mix")
        ctypes.memmove(self.host, data, len(data))
        self.upload(len(data))
        arguments = (c_void_p * 1)(ctypes.addressof(self.first))
        self.call("cuLaunchKernel", kernel, _BLOCKS, 1, 1, _THREADS, 1, 1, 0, None, arguments, None)
        self.move(len(data))
        self.download(len(data))
        self.call("cuCtxSynchronize")
        expected = array("I", [(word * _FACTOR + i) & 0xFFFFFFFF for i, word in enumerate(array("I", data))])
        return ctypes.string_at(self.host, len(data)) == expected.tobytes()

    def bandwidths(self) -> "dict[str, Any]":
        """In GB/s. A copy within the GPU counts twice, as it reads and writes the same memory."""
        return {
            "copy_mib": self.size >> 20,
            "h2d_gb_s": round(self._rate(self.upload, 1), 2),
            "d2h_gb_s": round(self._rate(self.download, 1), 2),
            "d2d_gb_s": round(2 * self._rate(self.move, DEVICE_COPIES_PER_SAMPLE), 2),
        }

    def _rate(self, copy: Callable[[int], None], repeats: int) -> float:
        """The best of SAMPLES, or of fewer on a slow link, by the GPU's own clock."""
        start, end, elapsed = c_void_p(), c_void_p(), c_float()
        self.call("cuEventCreate", byref(start), 0)
        self.call("cuEventCreate", byref(end), 0)
        times: list[float] = []
        while len(times) < SAMPLES and sum(times) < _SAMPLING_MS:
            self.call("cuEventRecord", start, None)
            for _ in range(repeats):
                copy(self.size)
            self.call("cuEventRecord", end, None)
            self.call("cuEventSynchronize", end)
            self.call("cuEventElapsedTime", byref(elapsed), start, end)
            times.append(elapsed.value)
        return repeats * self.size / min(times) / 1e6
