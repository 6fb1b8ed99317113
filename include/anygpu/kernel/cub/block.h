/* CUB's BlockReduce, BlockScan, BlockLoad and BlockStore. Reductions and scans pass values through the
 * kernel's TempStorage, so the checker reports one that is used again with no barrier between. */
#ifndef ANYGPU_KERNEL_CUB_BLOCK_H
#define ANYGPU_KERNEL_CUB_BLOCK_H

#include "warp.h"

namespace anygpu {

template <class T, unsigned Threads> class block_collective {
  protected:
    static constexpr unsigned warps = (Threads + 31) / 32;

  public:
    /* Bytes, because it must fit in a union and in shared memory whatever constructors T has. */
    struct TempStorage {
        alignas(T) unsigned char bytes[warps * sizeof(T)];
    };

    ANYGPU_MEMBER block_collective(TempStorage &storage) : of_warp(reinterpret_cast<T *>(storage.bytes)) {}
    ANYGPU_MEMBER block_collective() : block_collective(own_storage()) {}

  protected:
    T *of_warp;
    const unsigned warp = thread_rank() / 32;
    /* Kernels name the largest block, and are launched with a smaller one. */
    const lane_run lanes = {0, min(min(Threads, blockDim.x *blockDim.y *blockDim.z) - 32 * warp, 32U)};

  private:
    static TempStorage &own_storage() {
        __shared__ TempStorage storage;
        return storage;
    }
};

template <class T, int Count, class Operation>
ANYGPU_INLINE T fold_items(const T (&items)[Count], Operation &operation) {
    T result = items[0];
    for (int i = 1; i < Count; i++)
        result = operation(result, items[i]);
    return result;
}

/* Where a thread's item lies in the block's tile. */
template <int Threads, int Count, bool Striped> ANYGPU_INLINE int tile_index(int item) {
    const int thread = static_cast<int>(thread_rank());
    return Striped ? item * Threads + thread : thread * Count + item;
}

} // namespace anygpu

namespace cub {

enum BlockReduceAlgorithm {
    BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY,
    BLOCK_REDUCE_RAKING,
    BLOCK_REDUCE_WARP_REDUCTIONS
};

/* As on the GPU, only the first thread gets the whole result. */
template <class T, int X, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int Y = 1, int Z = 1>
struct BlockReduce : anygpu::block_collective<T, X * Y * Z> {
    using anygpu::block_collective<T, X * Y * Z>::block_collective;

    template <class Operation> ANYGPU_MEMBER T Reduce(T value, Operation operation, int valid = X * Y * Z) {
        value = this->lanes.reduce(value, operation, valid - static_cast<int>(32 * this->warp));
        if (anygpu::lane() == 0) this->of_warp[this->warp] = value;
        __syncthreads();
        if (anygpu::thread_rank() != 0) return value;
        for (int other = 1; 32 * other < min(valid, X * Y * Z); other++)
            value = operation(value, this->of_warp[other]);
        return value;
    }
    template <int Count, class Operation> ANYGPU_MEMBER T Reduce(T (&items)[Count], Operation operation) {
        return Reduce(anygpu::fold_items(items, operation), operation);
    }
    ANYGPU_MEMBER T Sum(T value, int valid = X * Y * Z) { return Reduce(value, cub::Sum(), valid); }
    template <int Count> ANYGPU_MEMBER T Sum(T (&items)[Count]) { return Reduce(items, cub::Sum()); }
};

enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };

/* Each call may end with a T that takes the block's total. */
template <class T, int X, BlockScanAlgorithm = BLOCK_SCAN_RAKING, int Y = 1, int Z = 1>
class BlockScan : public anygpu::block_collective<T, X * Y * Z> {
  public:
    using anygpu::block_collective<T, X * Y * Z>::block_collective;

    template <int Count, class Operation, class... Total>
    ANYGPU_MEMBER void InclusiveScan(T (&items)[Count], T (&results)[Count], Operation operation,
                                     Total &...total) {
        T running = before(anygpu::fold_items(items, operation), operation, total...);
        for (int i = 0; i < Count; i++)
            results[i] = running = i == 0 && anygpu::thread_rank() == 0
                                       ? items[0]
                                       : static_cast<T>(operation(running, items[i]));
    }
    template <int Count, class Operation, class... Total>
    ANYGPU_MEMBER void ExclusiveScan(T (&items)[Count], T (&results)[Count], T initial, Operation operation,
                                     Total &...total) {
        const T earlier = before(anygpu::fold_items(items, operation), operation, total...);
        T running = anygpu::thread_rank() == 0 ? initial : static_cast<T>(operation(initial, earlier));
        for (int i = 0; i < Count; i++)
            results[i] = std::exchange(running, static_cast<T>(operation(running, items[i])));
    }
    template <class Operation, class... Total>
    ANYGPU_MEMBER void InclusiveScan(T value, T &result, Operation operation, Total &...total) {
        T items[] = {value};
        InclusiveScan(items, items, operation, total...);
        result = items[0];
    }
    template <class Operation, class... Total>
    ANYGPU_MEMBER void ExclusiveScan(T value, T &result, T initial, Operation operation, Total &...total) {
        T items[] = {value};
        ExclusiveScan(items, items, initial, operation, total...);
        result = items[0];
    }
    template <class In, class Out, class... Total>
    ANYGPU_MEMBER void InclusiveSum(In &&in, Out &out, Total &...total) {
        InclusiveScan(in, out, Sum(), total...);
    }
    template <class In, class Out, class... Total>
    ANYGPU_MEMBER void ExclusiveSum(In &&in, Out &out, Total &...total) {
        ExclusiveScan(in, out, T{}, Sum(), total...);
    }

  private:
    /* What the threads of lower rank combine to; for the first thread, its own value. */
    template <class Operation, class... Total>
    ANYGPU_MEMBER T before(T value, Operation &operation, Total &...total) {
        static_assert((std::is_same_v<Total, T> && ...),
                      "a scan with a prefix callback cannot run on the mock. " ANYGPU_WAY_OUT);
        value = this->lanes.scan(value, operation);
        if (anygpu::lane() == this->lanes.count - 1) this->of_warp[this->warp] = value;
        value = this->lanes.previous(value);
        __syncthreads();
        T running = this->of_warp[0];
        for (unsigned other = 1; other < this->warps; other++) {
            if (other == this->warp)
                value = anygpu::lane() == 0 ? running : static_cast<T>(operation(running, value));
            running = operation(running, this->of_warp[other]);
        }
        ((total = running), ...);
        return value;
    }
};

/* All but the striped algorithms give a thread consecutive items, and differ only in speed. */
#define ANYGPU_TILE_ALGORITHMS(Name, prefix)                                                                 \
    enum Name {                                                                                              \
        prefix##_DIRECT,                                                                                     \
        prefix##_STRIPED,                                                                                    \
        prefix##_VECTORIZE,                                                                                  \
        prefix##_TRANSPOSE,                                                                                  \
        prefix##_WARP_TRANSPOSE,                                                                             \
        prefix##_WARP_TRANSPOSE_TIMESLICED                                                                   \
    }
ANYGPU_TILE_ALGORITHMS(BlockLoadAlgorithm, BLOCK_LOAD);
ANYGPU_TILE_ALGORITHMS(BlockStoreAlgorithm, BLOCK_STORE);
#undef ANYGPU_TILE_ALGORITHMS

template <class T, int X, int Count, BlockLoadAlgorithm Algorithm = BLOCK_LOAD_DIRECT, int Y = 1, int Z = 1>
struct BlockLoad {
    struct TempStorage {};
    BlockLoad() = default;
    ANYGPU_MEMBER BlockLoad(TempStorage &) {}

    template <class Iterator, class... Default>
    ANYGPU_MEMBER void Load(Iterator tile, T (&items)[Count], int valid = INT_MAX, Default... past_end) {
        for (int i = 0; i < Count; i++) {
            const int index = anygpu::tile_index<X * Y * Z, Count, Algorithm == BLOCK_LOAD_STRIPED>(i);
            if (index < valid)
                items[i] = tile[index];
            else
                ((items[i] = past_end), ...);
        }
    }
};

template <class T, int X, int Count, BlockStoreAlgorithm Algorithm = BLOCK_STORE_DIRECT, int Y = 1, int Z = 1>
struct BlockStore {
    struct TempStorage {};
    BlockStore() = default;
    ANYGPU_MEMBER BlockStore(TempStorage &) {}

    template <class Iterator>
    ANYGPU_MEMBER void Store(Iterator tile, T (&items)[Count], int valid = INT_MAX) {
        for (int i = 0; i < Count; i++) {
            const int index = anygpu::tile_index<X * Y * Z, Count, Algorithm == BLOCK_STORE_STRIPED>(i);
            if (index < valid) tile[index] = items[i];
        }
    }
};

} // namespace cub

#endif
