/* Sums an array over a team of devices through a multicast object, so that each ends with the sums.
 *
 *     ANYGPU_BACKEND=mock:devices=8 ./allreduce      one process, with every device
 *     ANYGPU_BACKEND=mock:devices=4 ./allreduce 4    four processes, with a device each
 */
#include "../check.h"
#include "processes.h"

#include <unistd.h>

ANYGPU_IMPORT(contribute);
ANYGPU_IMPORT(reduce_share);

enum { N = 4096 };

struct member {
    int index; /* in the team */
    anygpu_device device;
    anygpu_stream stream;
    void *replica, *team;
};

/* Rank 0 makes the object, and the others import it. */
static anygpu_multicast open_multicast(anygpu_runtime runtime, int rank, int team_size) {
    anygpu_multicast_properties properties = {.device_count = team_size, .handle_types = ANYGPU_HANDLE_FD};
    size_t granule, recommended;
    check(anygpu_multicast_get_granularity(runtime, &properties, &granule, &recommended));
    properties.size = (N * sizeof(int) + granule - 1) / granule * granule;

    anygpu_multicast multicast;
    int fd = -1;
    if (rank == 0) {
        check(anygpu_multicast_create(runtime, &properties, &multicast));
        check(anygpu_multicast_export(multicast, &fd));
    }
    fd = processes_share(fd);
    if (rank != 0) check(anygpu_multicast_import(runtime, fd, &properties, &multicast));
    close(fd);
    return multicast;
}

/* Waits for the work of the whole team. */
static void barrier(const struct member *members, int count) {
    for (int i = 0; i < count; i++)
        check(anygpu_stream_sync(members[i].stream));
    processes_barrier();
}

static bool verify(const struct member *member, int team_size) {
    int sums[N], right = 0;
    check(anygpu_copy_blocking(member->stream, sums, member->replica, sizeof(sums)));
    for (int i = 0; i < N; i++)
        right += sums[i] == team_size * (team_size + 1) / 2 * i;
    printf("member %d of %d: %d of %d sums are right\n", member->index, team_size, right, N);
    return right == N;
}

int main(int argc, char **argv) {
    char *rest = "";
    long processes = argc > 1 ? strtol(argv[1], &rest, 10) : 1;
    if (argc > 2 || *rest || processes < 1 || processes > MAX_PROCESSES) {
        fprintf(stderr, "usage: allreduce [number of processes, 1 to %d]\n", MAX_PROCESSES);
        return EXIT_FAILURE;
    }
    int rank = processes_start(processes); /* before the runtime is opened, which no fork survives */

    anygpu_runtime runtime;
    int devices;
    check(anygpu_open(NULL, &runtime));
    check(anygpu_device_count(runtime, &devices));
    int count = processes == 1 ? devices : 1, team_size = processes * count;
    if (team_size < 2) {
        fprintf(stderr, "a team needs several devices: try ANYGPU_BACKEND=mock:devices=8\n");
        check(anygpu_close(runtime));
        return EXIT_UNSUPPORTED;
    }

    /* Mapping waits for the whole team, so add all of this process's devices first. */
    anygpu_multicast multicast = open_multicast(runtime, rank, team_size);
    struct member members[ANYGPU_MAX_DEVICES], *end = members + count;
    for (struct member *m = members; m < end; m++) {
        m->index = rank + (m - members);
        check(anygpu_device_get(runtime, m->index % devices, &m->device));
        check(anygpu_stream_create(m->device, NULL, &m->stream));
        check(anygpu_multicast_add_device(multicast, m->device));
    }
    for (struct member *m = members; m < end; m++)
        check(anygpu_multicast_map(multicast, m->device, &m->replica, &m->team));

    anygpu_launch_config config = {.grid.x = N / 256, .block.x = 256};
    for (struct member *m = members; m < end; m++)
        check(anygpu_launch(m->stream, ANYGPU_KERNEL(contribute), &config,
                            ANYGPU_ARGS(N, m->index, m->replica)));
    barrier(members, count);
    for (struct member *m = members; m < end; m++)
        check(anygpu_launch(m->stream, ANYGPU_KERNEL(reduce_share), &config,
                            ANYGPU_ARGS(N, m->index, team_size, m->team)));
    barrier(members, count);

    bool right = true;
    for (struct member *m = members; m < end; m++)
        right &= verify(m, team_size);
    check(anygpu_multicast_destroy(multicast));
    check(anygpu_close(runtime));
    return processes_end() && right ? EXIT_SUCCESS : EXIT_FAILURE;
}
