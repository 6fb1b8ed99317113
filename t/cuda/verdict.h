/* Makes one request through anygpu and through the bare driver, and compares the two verdicts. */
#ifndef T_CUDA_VERDICT_H
#define T_CUDA_VERDICT_H

#include "t/cuda/real.h"

/* ANYGPU_OK where the front let the request through, whatever the driver then said. */
static inline anygpu_status by_the_front(anygpu_status status) {
    return status != ANYGPU_OK && anygpu_cuda_last_result() == 0 ? status : ANYGPU_OK;
}

static inline void verdicts_at(const char *file, int line, anygpu_status ours, CUresult driver, bool agreed,
                               const char *name) {
    if (!tap_ok(file, line, ours != ANYGPU_OK && agreed, "%s", name))
        tap_diag("the front: %s (%s)\nthe driver: %d", anygpu_status_name(ours), anygpu_error_detail(),
                 driver);
}

#define VERDICTS(our_call, driver_call, agreed, name)                                                        \
    do {                                                                                                     \
        anygpu_status ours = by_the_front(our_call);                                                         \
        CUresult driver = (driver_call);                                                                     \
        verdicts_at(__FILE__, __LINE__, ours, driver, agreed, name);                                         \
    } while (0)

/* The front refuses with the status that stands for the driver's own refusal. */
#define both_refuse(our_call, driver_call, name)                                                             \
    VERDICTS(our_call, driver_call, ours == anygpu__cuda_status_of(driver), "both refuse " name)

/* The driver refuses too, but with a result that says less. */
#define both_refuse_loosely(our_call, driver_call, name)                                                     \
    VERDICTS(our_call, driver_call, driver != CUDA_SUCCESS, "both refuse " name)

/* docs/differences.md lists each of these. */
#define only_we_refuse(our_call, driver_call, name)                                                          \
    VERDICTS(our_call, driver_call, driver == CUDA_SUCCESS, "only the front refuses " name)

#endif
