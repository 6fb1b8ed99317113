/* Only the kernel includes this: each build system learns of it from anygpu-cc. */
#define FACTOR 3
