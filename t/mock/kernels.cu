__global__ void store(int *word, int value) {
    atomicExch(word, value);
}
ANYGPU_EXPORT(store);

__global__ void append(int *log, int value) {
    log[1 + atomicAdd(log, 1)] = value;
}
ANYGPU_EXPORT(append);

__global__ void await_one(int *flag, int *done) {
    while (atomicAdd(flag, 0) != 1) {
    }
    atomicExch(done, 1);
}
ANYGPU_EXPORT(await_one);
