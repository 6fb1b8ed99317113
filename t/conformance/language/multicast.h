/* What the host tells the kernel of multicast.cu. */
#ifndef T_CONFORMANCE_LANGUAGE_MULTICAST_H
#define T_CONFORMANCE_LANGUAGE_MULTICAST_H

enum { STEP_PREPARE, STEP_WRITE, STEP_READ, STEPS };

struct member {
    void *replica, *team;
    int rank, count;
};

#endif
