#include "t/conformance/channel.h"

#include "t/conformance/harness.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static int ends[2], our_end;
static pid_t partner;
static void (*partner_body)(void);

static void be_partner(void *unused) {
    (void)unused;
    close(ends[0]);
    our_end = ends[1];
    gpu_open();
    partner_body();
    gpu_close(ANYGPU_OK);
}

void start_partner(void (*body)(void)) {
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) < 0) tap_bail("socketpair: %s", strerror(errno));
    partner_body = body;
    partner = start_process(be_partner, NULL);
    close(ends[1]);
    our_end = ends[0];
}

int join_partner(void) {
    close(our_end);
    return join_process(partner);
}

struct message {
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    char byte;
    struct iovec data;
    struct msghdr header;
};

static struct cmsghdr *prepare(struct message *message) {
    memset(message, 0, sizeof(*message));
    message->data = (struct iovec){&message->byte, 1};
    message->header.msg_iov = &message->data;
    message->header.msg_iovlen = 1;
    message->header.msg_control = message->control;
    message->header.msg_controllen = sizeof(message->control);
    return (struct cmsghdr *)message->control;
}

void tell(int fd) {
    struct message message;
    struct cmsghdr *rights = prepare(&message);
    rights->cmsg_len = CMSG_LEN(sizeof(fd));
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(rights), &fd, sizeof(fd));
    if (fd < 0) message.header.msg_controllen = 0;
    if (sendmsg(our_end, &message.header, MSG_NOSIGNAL) != 1) tap_bail("the other process has ended");
}

int hear(void) {
    struct message message;
    struct cmsghdr *rights = prepare(&message);
    int fd = -1;
    if (recvmsg(our_end, &message.header, 0) != 1) tap_bail("the other process has ended");
    if (message.header.msg_controllen > 0) memcpy(&fd, CMSG_DATA(rights), sizeof(fd));
    return fd;
}
