/* Evaluates maths_table.h, one sample a thread. Every row has its own operands. */
#include <cuda_bf16.h>
#include <cuda_fp16.h>

template <class Type, class Function>
__device__ static void evaluate(const double2 *operands, double *results, int row, Function function) {
    const unsigned at = row * blockDim.x + threadIdx.x;
    const auto result = function(Type(operands[at].x), Type(operands[at].y));
    static_assert(sizeof result == sizeof(Type), "an overload keeps the type of its operand");
    if constexpr (sizeof(Type) == 2)
        results[at] = float(result);
    else
        results[at] = result;
}

__global__ void maths(const double2 *operands, double *results) {
    int row = 0;
#define NEAR(Type, expression, ...)                                                                          \
    evaluate<Type>(operands, results, row++, [](Type x, [[maybe_unused]] Type y) {                           \
        [[maybe_unused]] Type real, other;                                                                   \
        [[maybe_unused]] int whole;                                                                          \
        return expression;                                                                                   \
    });
#include "t/conformance/language/maths_table.h"
}
ANYGPU_EXPORT(maths);
