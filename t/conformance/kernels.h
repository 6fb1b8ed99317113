/* Types that kernels.cu shares with the programs that launch it. */
#ifndef T_CONFORMANCE_KERNELS_H
#define T_CONFORMANCE_KERNELS_H

enum { BULKY_WORDS = 2000, STATIC_WORDS = 256 };

struct padded {
    char tag;
    double value;
};

struct bulky {
    int words[BULKY_WORDS];
};

#endif
