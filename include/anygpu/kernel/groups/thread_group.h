/* The group that stands for any other, and the groups that a launch makes: block, cluster and grid. */
#ifndef ANYGPU_KERNEL_GROUPS_THREAD_GROUP_H
#define ANYGPU_KERNEL_GROUPS_THREAD_GROUP_H

#include "../language.h"

namespace anygpu {

ANYGPU_INLINE unsigned long long volume(dim3 extent) {
    return 1ULL * extent.x * extent.y * extent.z;
}
ANYGPU_INLINE unsigned long long linear(dim3 index, dim3 extent) {
    return (1ULL * index.z * extent.y + index.y) * extent.x + index.x;
}
ANYGPU_INLINE dim3 divided(dim3 a, dim3 b) {
    return {a.x / b.x, a.y / b.y, a.z / b.z};
}
ANYGPU_INLINE dim3 multiplied(dim3 a, dim3 b) {
    return {a.x * b.x, a.y * b.y, a.z * b.z};
}
ANYGPU_INLINE dim3 thread_within(dim3 block) {
    return {block.x * blockDim.x + threadIdx.x, block.y * blockDim.y + threadIdx.y,
            block.z * blockDim.z + threadIdx.z};
}

enum class group_kind { lanes, warps, block, cluster, grid };

/* What the calling thread knows of a group. `lanes` is for groups within one warp. */
struct membership {
    group_kind kind;
    unsigned lanes;
    unsigned long long size, rank;
};

} // namespace anygpu

namespace cooperative_groups {

class thread_group {
  public:
    struct arrival_token {};

    ANYGPU_MEMBER explicit thread_group(anygpu::membership of_caller) : self(of_caller) {}
    ANYGPU_MEMBER const anygpu::membership &membership() const { return self; }

    ANYGPU_MEMBER unsigned long long size() const { return self.size; }
    ANYGPU_MEMBER unsigned long long num_threads() const { return self.size; }
    ANYGPU_MEMBER unsigned long long thread_rank() const { return self.rank; }
    ANYGPU_MEMBER void sync(anygpu::site where = anygpu::here()) const {
        switch (self.kind) {
        case anygpu::group_kind::lanes: __syncwarp(self.lanes); break;
        case anygpu::group_kind::warps:
            anygpu::partial_barrier(anygpu::thread_rank() - static_cast<unsigned>(self.rank),
                                    static_cast<unsigned>(self.size));
            break;
        case anygpu::group_kind::block: anygpu::sync_block(where); break;
        case anygpu::group_kind::cluster:
            anygpu::cluster_arrive();
            anygpu::cluster_wait();
            break;
        case anygpu::group_kind::grid: anygpu::grid_sync(); break;
        }
    }

  private:
    anygpu::membership self;
};

class thread_block : public thread_group {
  public:
    ANYGPU_MEMBER thread_block() : thread_group({anygpu::group_kind::block, 0, size(), thread_rank()}) {}

    static ANYGPU_MEMBER void sync(anygpu::site where = anygpu::here()) { anygpu::sync_block(where); }
    /* The whole barrier is at the wait, which orders all that the two halves would. */
    static ANYGPU_MEMBER arrival_token barrier_arrive() { return {}; }
    static ANYGPU_MEMBER void barrier_wait(arrival_token &&, anygpu::site where = anygpu::here()) {
        sync(where);
    }

    static ANYGPU_MEMBER unsigned thread_rank() { return anygpu::thread_rank(); }
    static ANYGPU_MEMBER unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
    static ANYGPU_MEMBER unsigned num_threads() { return size(); }
    static ANYGPU_MEMBER dim3 group_index() { return blockIdx; }
    static ANYGPU_MEMBER dim3 thread_index() { return threadIdx; }
    static ANYGPU_MEMBER dim3 group_dim() { return blockDim; }
    static ANYGPU_MEMBER dim3 dim_threads() { return blockDim; }
};

class cluster_group : public thread_group {
  public:
    ANYGPU_MEMBER cluster_group() : thread_group({anygpu::group_kind::cluster, 0, size(), thread_rank()}) {}

    static ANYGPU_MEMBER arrival_token barrier_arrive() {
        anygpu::cluster_arrive();
        return {};
    }
    static ANYGPU_MEMBER void barrier_wait(arrival_token && = {}) { anygpu::cluster_wait(); }
    static ANYGPU_MEMBER void sync(anygpu::site = anygpu::here()) { barrier_wait(barrier_arrive()); }

    static ANYGPU_MEMBER unsigned block_rank() { return anygpu::cluster_block_rank(); }
    static ANYGPU_MEMBER unsigned thread_rank() {
        return block_rank() * thread_block::size() + anygpu::thread_rank();
    }
    static ANYGPU_MEMBER unsigned num_blocks() { return static_cast<unsigned>(anygpu::volume(dim_blocks())); }
    static ANYGPU_MEMBER unsigned size() { return num_blocks() * thread_block::size(); }
    static ANYGPU_MEMBER unsigned num_threads() { return size(); }
    static ANYGPU_MEMBER dim3 block_index() { return anygpu::cluster_block_index(); }
    static ANYGPU_MEMBER dim3 thread_index() { return anygpu::thread_within(block_index()); }
    static ANYGPU_MEMBER dim3 dim_blocks() { return anygpu::cluster_dim(); }
    static ANYGPU_MEMBER dim3 dim_threads() { return anygpu::multiplied(dim_blocks(), blockDim); }

    template <class Value> static ANYGPU_MEMBER Value *map_shared_rank(Value *address, int rank) {
        const void *plain = const_cast<const void *>(static_cast<const volatile void *>(address));
        return static_cast<Value *>(anygpu::map_shared(plain, static_cast<unsigned>(rank)));
    }
    static ANYGPU_MEMBER unsigned query_shared_rank(const void *address) {
        return static_cast<unsigned>(anygpu::shared_rank(address));
    }
};

class grid_group : public thread_group {
  public:
    ANYGPU_MEMBER grid_group() : thread_group({anygpu::group_kind::grid, 0, size(), thread_rank()}) {}

    static ANYGPU_MEMBER bool is_valid() { return anygpu::is_cooperative(); }
    static ANYGPU_MEMBER void sync(anygpu::site = anygpu::here()) { anygpu::grid_sync(); }
    static ANYGPU_MEMBER arrival_token barrier_arrive() { return {}; }
    static ANYGPU_MEMBER void barrier_wait(arrival_token &&) { sync(); }

    static ANYGPU_MEMBER unsigned long long block_rank() { return anygpu::linear(blockIdx, gridDim); }
    static ANYGPU_MEMBER unsigned long long thread_rank() {
        return block_rank() * thread_block::size() + anygpu::thread_rank();
    }
    static ANYGPU_MEMBER unsigned long long cluster_rank() {
        return anygpu::linear(cluster_index(), dim_clusters());
    }
    static ANYGPU_MEMBER unsigned long long num_blocks() { return anygpu::volume(gridDim); }
    static ANYGPU_MEMBER unsigned long long num_clusters() { return anygpu::volume(dim_clusters()); }
    static ANYGPU_MEMBER unsigned long long size() { return num_blocks() * thread_block::size(); }
    static ANYGPU_MEMBER unsigned long long num_threads() { return size(); }
    static ANYGPU_MEMBER dim3 block_index() { return blockIdx; }
    static ANYGPU_MEMBER dim3 thread_index() { return anygpu::thread_within(blockIdx); }
    static ANYGPU_MEMBER dim3 cluster_index() { return anygpu::divided(blockIdx, anygpu::cluster_dim()); }
    static ANYGPU_MEMBER dim3 group_dim() { return gridDim; }
    static ANYGPU_MEMBER dim3 dim_blocks() { return gridDim; }
    static ANYGPU_MEMBER dim3 dim_threads() { return anygpu::multiplied(gridDim, blockDim); }
    static ANYGPU_MEMBER dim3 dim_clusters() { return anygpu::divided(gridDim, anygpu::cluster_dim()); }
};

/* GPUs before sm_80 need this shared memory for tiles of several warps. */
template <unsigned MaxBlockSize = 1024> struct block_tile_memory {};

ANYGPU_INLINE thread_block this_thread_block() {
    return {};
}
template <unsigned MaxBlockSize>
ANYGPU_INLINE thread_block this_thread_block(block_tile_memory<MaxBlockSize> &) {
    return {};
}
ANYGPU_INLINE cluster_group this_cluster() {
    return {};
}
ANYGPU_INLINE grid_group this_grid() {
    return {};
}

template <class Group> ANYGPU_INLINE void sync(const Group &group, anygpu::site where = anygpu::here()) {
    group.sync(where);
}
template <class Group>
ANYGPU_INLINE void synchronize(const Group &group, anygpu::site where = anygpu::here()) {
    group.sync(where);
}
template <class Group> ANYGPU_INLINE auto thread_rank(const Group &group) {
    return group.thread_rank();
}
template <class Group> ANYGPU_INLINE auto group_size(const Group &group) {
    return group.size();
}

} // namespace cooperative_groups

#endif
