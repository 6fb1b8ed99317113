/* A stand-in for libcuda.so.1 that runs no kernel and has no memory. It keeps a ledger of what was made,
 * notes calls that a real driver would refuse or crash on, and fails on request. Tests steer it through this
 * struct, which it exports as `fake_driver`. */
#ifndef T_CUDA_FAKE_CONTROLS_H
#define T_CUDA_FAKE_CONTROLS_H

#include "backends/cuda/driver.h"

enum { FAKE_MOST_DEVICES = 8, FAKE_ATTRIBUTES = 256, FAKE_GRANULE = 2 << 20 };

struct fake_controls {
    /* What it is. To begin with: CUDA 13.0, and two sm_90 devices that can do everything. */
    int version, device_count;
    int attributes[FAKE_ATTRIBUTES];
    CUresult version_result, init_result;
    const char *missing_entry; /* without "cu", as all names here */

    /* The call that brings `countdown` to 0 gives `failure`. If `failing_entry` is set, only that counts. */
    long countdown;
    const char *failing_entry;
    CUresult failure;
    bool failure_lasts; /* as a device fault does */

    /* What happened. */
    const char *failed_entry;
    bool undo_failed; /* that entry releases or restores something, which may therefore be left */
    char misuse[200]; /* the first, or "" */
    char trace[4096]; /* the calls that matter to a test, with their arguments, each ended by a newline */

    /* Names one thing that is still there, such as a stream or a pushed context, or gives NULL. */
    const char *(*leak)(void);
    /* Runs queued callbacks and destructors, as any sync does. */
    void (*drain)(void);
    /* Another process adds this many devices to each multicast object. */
    void (*join_teams)(unsigned devices);
    /* Forgets everything but what the driver is. */
    void (*reset)(void);
};

#endif
