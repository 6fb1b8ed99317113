#include "processes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Rank 0 has a socket to each other rank; they have one, to rank 0. */
static int sockets[MAX_PROCESSES], socket_count, rank;

static void require(bool condition, const char *problem) {
    if (condition) return;
    fprintf(stderr, "rank %d: %s\n", rank, problem);
    exit(EXIT_FAILURE);
}

int processes_start(int count) {
    for (int next = 1; next < count && rank == 0; next++) {
        int ends[2];
        require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0, "cannot make a socket");
        pid_t child = fork();
        require(child >= 0, "cannot fork");
        if (child == 0) {
            rank = next;
            while (socket_count > 0)
                close(sockets[--socket_count]);
        }
        sockets[socket_count++] = ends[child == 0];
        close(ends[child != 0]);
    }
    return rank;
}

int processes_share(int fd) {
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(fd))] = {0};
    char byte = 0;
    struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof(control)};
    struct cmsghdr *header = (struct cmsghdr *)control;
    if (rank == 0) {
        header->cmsg_len = CMSG_LEN(sizeof(fd));
        header->cmsg_level = SOL_SOCKET;
        header->cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(header), &fd, sizeof(fd));
        for (int i = 0; i < socket_count; i++)
            require(sendmsg(sockets[i], &message, MSG_NOSIGNAL) == 1, "another rank has ended");
    } else {
        require(recvmsg(sockets[0], &message, 0) == 1, "rank 0 has ended");
        memcpy(&fd, CMSG_DATA(header), sizeof(fd));
    }
    return fd;
}

static void tell_all(void) {
    for (int i = 0; i < socket_count; i++)
        require(send(sockets[i], "", 1, MSG_NOSIGNAL) == 1, "another rank has ended");
}

void processes_barrier(void) {
    char byte;
    if (rank != 0) tell_all();
    for (int i = 0; i < socket_count; i++)
        require(recv(sockets[i], &byte, 1, 0) == 1, "another rank has ended");
    if (rank == 0) tell_all();
}

bool processes_end(void) {
    bool succeeded = true;
    for (int status; wait(&status) > 0;)
        succeeded &= status == 0;
    return succeeded;
}
