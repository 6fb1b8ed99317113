/* Tensor cores, which the CPU builds lack. The header may be included; a fragment may not be declared. */
#ifndef ANYGPU_KERNEL_CUDA_MMA_H
#define ANYGPU_KERNEL_CUDA_MMA_H

#include "cuda_fp16.h"

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}
namespace experimental::precision {
struct b1;
struct s4;
struct u4;
} // namespace experimental::precision

template <class Use, int Rows, int Columns, int Depth, class Element, class Layout = void> class fragment {
    static_assert(anygpu::supported<Use>, "tensor cores cannot run on the mock. " ANYGPU_WAY_OUT);
};

ANYGPU_UNSUPPORTED(fill_fragment, void, "tensor cores")
ANYGPU_UNSUPPORTED(load_matrix_sync, void, "tensor cores")
ANYGPU_UNSUPPORTED(store_matrix_sync, void, "tensor cores")
ANYGPU_UNSUPPORTED(mma_sync, void, "tensor cores")
ANYGPU_UNSUPPORTED(bmma_sync, void, "tensor cores")

} // namespace nvcuda::wmma

#endif
