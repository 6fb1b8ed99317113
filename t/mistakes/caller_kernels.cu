/* Kernels whose mistakes lie in called functions, or between two rounds of a loop. The tests find a line by
 * its comment. */

#define CALLED __device__ __attribute__((noinline)) static
/* An empty statement that no compiler may merge, drop or turn into a loop. */
#define OPAQUE(value) __asm__ volatile("" : "+r"(value))

CALLED int load(const int *from) {
    return *from; /* load */
}

CALLED void store(int *to, int value) {
    *to = value; /* store */
}

CALLED void store_after_barrier(int *to) {
    __syncthreads();
    store(to, 1); /* after barrier */
}

__global__ void overrun_twice(int *words, int count) {
    int sum = load(words + count);  /* first call */
    sum += load(words + count + 1); /* second call */
    words[0] = sum;
}

__global__ void overrun_by_pointer(int *words, int count) {
    void (*function)(int *, int) = store;
    OPAQUE(function);
    function(words + count, 1); /* by pointer */
}

CALLED void descend(int *words, int depth) {
    if (!depth) return store(words, 1); /* bottom */
    descend(words, depth - 1);          /* deeper */
    OPAQUE(depth);
}

__global__ void overrun_in_recursion(int *words, int count) {
    for (int depth = 1; depth < count / 100; depth++)
        descend(words + count, depth); /* recursion */
}

CALLED void clear(int *words, int count) {
    memset(words, 0, count * sizeof *words); /* memset */
}

__global__ void overrun_in_memset(int *words, int count) {
    words[0] = 1; /* Valgrind takes device memory for closed until a kernel makes a valid access to it. */
    clear(words + 1, count); /* clear */
}

/* Both threads are suspended inside the helper, each with a caller of its own. */
__global__ void race_in_fibers(int *words, int) {
    if (threadIdx.x == 0) store_after_barrier(words); /* writer */
    if (threadIdx.x != 0) __syncthreads();
    if (threadIdx.x == 32) words[1] = load(words); /* reader */
}

__global__ void write_in_helper(int *words, int) {
    store(words, 1); /* one kernel */
}

__global__ void read_in_helper(int *words, int) {
    words[1] = load(words); /* another kernel */
}

CALLED int shuffle(int value) {
    return __shfl_sync(2, value, 1); /* shuffle */
}

__global__ void bad_mask_in_helper(int *words, int count) {
    words[0] = shuffle(count); /* exchange */
}

CALLED int shuffle_all(int value) {
    return __shfl_sync(~0u, value, 1); /* whole warp */
}

CALLED void wait_for_block() {
    __syncthreads(); /* whole block */
}

/* The first warp has shown the way, so the lanes of the second wait without calling the library. */
__global__ void lanes_wait_apart(int *words, int count) {
    count = shuffle_all(count);
    if (threadIdx.x / 16 == 2)
        words[threadIdx.x] = shuffle_all(count); /* lower lanes */
    else
        wait_for_block(); /* upper lanes */
}

CALLED int *make() {
    int *word = static_cast<int *>(malloc(sizeof *word)); /* malloc */
    OPAQUE(word);
    return word;
}

CALLED void drop(int *word) {
    free(word); /* free */
}

__global__ void use_after_free(int *words, int) {
    int *word = make();    /* make */
    drop(word);            /* drop */
    words[0] = load(word); /* late */
}

CALLED void store_unwatched(int *to) __attribute__((no_sanitize("thread")));
CALLED void store_unwatched(int *to) {
    to[load(to)] = 1;
    OPAQUE(to);
    *reinterpret_cast<volatile int *>(sizeof *to) = load(to); /* crash */
}

__global__ void crash_in_helper(int *words, int) {
    store_unwatched(words); /* unwatched */
}

#define FOUR(call)                                                                                           \
    call;                                                                                                    \
    call;                                                                                                    \
    call;                                                                                                    \
    call
#define TWENTY(call)                                                                                         \
    FOUR(call);                                                                                              \
    FOUR(call);                                                                                              \
    FOUR(call);                                                                                              \
    FOUR(call);                                                                                              \
    FOUR(call)

template <int Depth> CALLED void fan_out(int *word) {
    if constexpr (Depth == 0) {
        store(word, 1);
    } else {
        TWENTY(fan_out<Depth - 1>(word));
    }
}

CALLED void count_one(int *counter) {
    atomicAdd(counter, 1); /* atomic */
}

/* One store has 8000 stacks, which is more than a kernel has room for. */
__global__ void race_after_many_stacks(int *words, int) {
    if (threadIdx.x == 0) fan_out<3>(words + 1);
    if (threadIdx.x == 0) count_one(words);
    if (threadIdx.x == 32) store(words, 7); /* plain */
}

__global__ void race_in_two_arrays(int *, int count) {
    __shared__ int left[1], right[1];
    for (int side = 0; side < count / 512; side++) {
        OPAQUE(side);
        if (threadIdx.x % 32 == 0) store(side ? right : left, threadIdx.x + 1);
    }
}

/* ---- Loops ---- */

__global__ void tile_overwritten(int *words, int count) {
    __shared__ int tile[64];
    int sum = 0;
    for (int round = 0; round < count / 100; round++) {
        tile[threadIdx.x] = round + 1; /* fill tile */
        __syncthreads();
        sum += tile[blockDim.x - 1 - threadIdx.x]; /* use tile */
    }
    words[threadIdx.x] = sum;
}

__global__ void tile_overwritten_in_helpers(int *words, int count) {
    __shared__ int tile[64];
    int sum = 0;
    for (int round = 0; round < count / 100; round++) {
        store(&tile[threadIdx.x], round + 1); /* fill by call */
        __syncthreads();
        sum += load(&tile[blockDim.x - 1 - threadIdx.x]); /* use by call */
    }
    words[threadIdx.x] = sum;
}

__global__ void tile_read_early(int *words, int count) {
    int sum = 0;
    for (int round = 0; round < count / 100; round++) {
        sum += words[blockDim.x - 1 - threadIdx.x]; /* use early */
        __syncthreads();
        words[threadIdx.x] = sum + 1; /* fill late */
    }
}

/* The read is on the later line and comes first, but in the same round. */
__global__ void race_within_round(int *words, int count) {
    for (int round = 0; round < count / 100; round++) {
        words[threadIdx.x] = /* on two lines */
            words[blockDim.x - 1 - threadIdx.x] + 1;
        __syncthreads();
    }
}

/* A barrier stands between the two lines, but the write comes first. */
__global__ void race_after_loop(int *words, int count) {
    for (int round = 0;; round++) {
        words[threadIdx.x] = round + 1;
        if (round == count / 100) break;
        __syncthreads();
    }
    words[64 + threadIdx.x] = words[blockDim.x - 1 - threadIdx.x];
}

ANYGPU_EXPORT(overrun_twice);
ANYGPU_EXPORT(overrun_by_pointer);
ANYGPU_EXPORT(overrun_in_recursion);
ANYGPU_EXPORT(overrun_in_memset);
ANYGPU_EXPORT(race_in_fibers);
ANYGPU_EXPORT(write_in_helper);
ANYGPU_EXPORT(read_in_helper);
ANYGPU_EXPORT(bad_mask_in_helper);
ANYGPU_EXPORT(lanes_wait_apart);
ANYGPU_EXPORT(use_after_free);
ANYGPU_EXPORT(crash_in_helper);
ANYGPU_EXPORT(race_after_many_stacks);
ANYGPU_EXPORT(race_in_two_arrays);
ANYGPU_EXPORT(tile_overwritten);
ANYGPU_EXPORT(tile_overwritten_in_helpers);
ANYGPU_EXPORT(tile_read_early);
ANYGPU_EXPORT(race_within_round);
ANYGPU_EXPORT(race_after_loop);
