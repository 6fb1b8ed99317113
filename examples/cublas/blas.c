#include "blas.h"

#include "../check.h"

#include <anygpu/cuda.h>
#include <anygpu/mock.h>

/* ---- On the mock ---- */

struct product {
    int n;
    const float *a, *b;
    float *c;
};

/* Runs as work of the device, so it may use device memory. */
static void stand_in(void *data) {
    const struct product *p = data;
    for (int column = 0; column < p->n; column++)
        for (int row = 0; row < p->n; row++) {
            float sum = 0;
            for (int k = 0; k < p->n; k++)
                sum += p->a[k * p->n + row] * p->b[column * p->n + k];
            p->c[column * p->n + row] = sum;
        }
}

/* The ranges let the mock check the order of this work as it does a kernel's. */
static void queue_stand_in(anygpu_stream stream, struct product product) {
    size_t size = sizeof(float) * product.n * product.n;
    anygpu_mock_range ranges[] = {{product.a, size, .access = ANYGPU_MOCK_READ},
                                  {product.b, size, .access = ANYGPU_MOCK_READ},
                                  {product.c, size, .access = ANYGPU_MOCK_WRITE}};
    struct product *copy = malloc(sizeof(*copy));
    if (!copy) exit(EXIT_FAILURE);
    *copy = product;
    anygpu_host_params params = {.fn = stand_in, .data = copy, .release = free};
    check(anygpu_mock_library_call(stream, "sgemm", &params, ranges, 3));
}

/* ---- On CUDA ---- */

#ifdef HAVE_CUBLAS

#include <cublas_v2.h>

static void check_cublas(cublasStatus_t status) {
    if (status == CUBLAS_STATUS_SUCCESS) return;
    fprintf(stderr, "cuBLAS: %s\n", cublasGetStatusString(status));
    exit(EXIT_FAILURE);
}

static cublasHandle_t open_cublas(struct CUstream_st *stream) {
    cublasHandle_t cublas;
    check_cublas(cublasCreate(&cublas));
    check_cublas(cublasSetStream(cublas, stream));
    return cublas;
}

static void close_cublas(cublasHandle_t cublas) {
    check_cublas(cublasDestroy(cublas));
}

static void queue_cublas(cublasHandle_t cublas, struct product p) {
    float one = 1, zero = 0;
    check_cublas(cublasSgemm(cublas, CUBLAS_OP_N, CUBLAS_OP_N, p.n, p.n, p.n, &one, p.a, p.n, p.b, p.n, &zero,
                             p.c, p.n));
}

#else

static void *lack_cublas(void) {
    fprintf(stderr, "This program was built without cuBLAS, so it runs only on the mock.\n");
    exit(EXIT_UNSUPPORTED);
}

#define open_cublas(stream) lack_cublas()
#define close_cublas(cublas) lack_cublas()
#define queue_cublas(cublas, product) lack_cublas()

#endif

/* ---- On either ---- */

struct blas blas_open(anygpu_stream stream) {
    struct CUstream_st *native;
    anygpu_status status = anygpu_cuda_get_stream(stream, &native);
    if (status == ANYGPU_ERROR_UNSUPPORTED) return (struct blas){stream, NULL};
    check(status);

    /* cuBLAS works on CUDA's current device. */
    anygpu_device device;
    check(anygpu_stream_get_device(stream, &device));
    check(anygpu_cuda_make_current(device));
    return (struct blas){stream, open_cublas(native)};
}

void blas_close(struct blas blas) {
    if (blas.cublas) close_cublas(blas.cublas);
}

void blas_multiply(struct blas blas, int n, const float *a, const float *b, float *c) {
    struct product product = {n, a, b, c};
    if (blas.cublas)
        queue_cublas(blas.cublas, product);
    else
        queue_stand_in(blas.stream, product);
}
