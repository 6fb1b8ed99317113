/* A finding as the checker keeps it. */
#ifndef ANYGPU_MOCK_CHECK_FINDING_H
#define ANYGPU_MOCK_CHECK_FINDING_H

#include "backends/mock/check/checker.h"

struct finding {
    struct list_link link;
    enum finding_kind kind;
    const void *sites[2];    /* repeats have the same */
    struct finding *same_as; /* an earlier one from other instructions of the same lines */
    bool is_handled;         /* the handler has claimed it */
    uint64_t count;
    anygpu_mock_finding visible;
    char *text;
    char strings[];
};

#endif
