struct line {
    double slope, intercept;
};

__global__ void scale(int n, double factor, double *x) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] *= factor;
}
ANYGPU_EXPORT(scale);

__global__ void combine(long long large, float small, line f, double *out) {
    *out = f.slope * static_cast<double>(large) + f.intercept + small;
}
ANYGPU_EXPORT(combine);
