/* usage: calls [alone | window KIND | large type]
 *
 * Tries the calls that anygpu-mpi covers, on two to MOST_RANKS ranks. `alone` runs what needs only one.
 * `window` makes a call that is not covered, with "device" or "managed" memory. `large` uses a type that is
 * not. */
#include "t/mpi/trial.h"

#include <stdio.h>
#include <string.h>

static void make_windows(anygpu_memory_kind kind) {
    enum { WINDOW_BYTES = 64 }; /* MPICH 4.0 misplaces a window that is less aligned */
    int *memory = allocate(kind), *ordinary;
    MPI_Win window;
    /* A window on the program's own memory needs a transport that some installations of Open MPI lack. */
    MPI_Win_allocate(WINDOW_BYTES, sizeof *ordinary, MPI_INFO_NULL, MPI_COMM_WORLD, &ordinary, &window);
    *ordinary = 0;
    MPI_Win_fence(0, window);
    if (kind == ANYGPU_MEMORY_MANAGED) *memory = 7;
    MPI_Accumulate(memory, 1, MPI_INT, right, 0, 1, MPI_INT, MPI_SUM, window);
    MPI_Win_fence(0, window);
    EXPECT(*ordinary == 7);
    MPI_Win_free(&window);
    MUST(anygpu_free(runtime, memory));
}

static void send_large_type(void) {
#if MPI_VERSION >= 4
    MPI_Datatype type;
    MPI_Type_contiguous_c(2, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Bcast(allocate(ANYGPU_MEMORY_DEVICE), 1, type, 0, MPI_COMM_SELF);
#endif
}

/* With no checker in the process, as on a GPU, every call goes straight to MPI. */
static void pass_through(void) {
    open_mock("mock:checks=off");
    int sent = 7, *received = allocate(ANYGPU_MEMORY_DEVICE), got = 0;
    MPI_Request request;
    MPI_Irecv(received, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
    MPI_Send(&sent, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MUST(anygpu_copy_blocking(stream, &got, received, sizeof got));
    EXPECT(got == sent);
    MUST(anygpu_free(runtime, received));
    close_mock();
}

static void run_alone(void) {
    pass_through();
    open_mock("mock:schedule=late");
    try_requests(ANYGPU_MEMORY_DEVICE);
    close_mock();
    open_mock("mock:strict=on");
    try_requests(ANYGPU_MEMORY_MANAGED);
    close_mock();
    open_mock("mock");
    try_requests(ANYGPU_MEMORY_DEVICE);
    try_requests(ANYGPU_MEMORY_MANAGED);
    try_datatypes();
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    EXPECT(ranks <= MOST_RANKS);
    left = (rank + ranks - 1) % ranks;
    right = (rank + 1) % ranks;
    if (argc == 2) {
        run_alone();
    } else if (argc == 3 && strcmp(argv[1], "large") == 0) {
        open_mock("mock");
        send_large_type();
    } else if (argc == 3) {
        open_mock("mock");
        make_windows(strcmp(argv[2], "device") == 0 ? ANYGPU_MEMORY_DEVICE : ANYGPU_MEMORY_MANAGED);
    } else {
        open_mock("mock");
        try_messages();
        try_collectives();
    }
    close_mock();
    MPI_Finalize();
    if (rank == 0) puts("all held");
    return 0;
}
