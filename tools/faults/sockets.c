// The points in the calls on sockets.
#include "fault.h"

#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved

// Both ends find the connection gone, and what had arrived is lost.
static int cut(int socket) {
    int cause = errno;
    char lost[BUFSIZ];
    shutdown(socket, SHUT_RDWR);
    while (REAL(recv)(socket, lost, sizeof lost, MSG_DONTWAIT) > 0)
        continue;
    errno = cause;
    return -1;
}

int connect(int socket, const struct sockaddr *address, socklen_t size) {
    // A refusal by a local socket would mean that its server is dead.
    if (address->sa_family == AF_UNIX || !fault_at_descriptor(SOCKET_CONNECT, socket))
        return REAL(connect)(socket, address, size);
    return -1;
}

int accept4(int listener, struct sockaddr *address, socklen_t *size, int flags) {
    int socket = REAL(accept4)(listener, address, size, flags);
    if (socket < 0 || !fault_at_descriptor(SOCKET_ACCEPT, socket))
        return socket;
    close(socket);
    return -1;
}

ssize_t send(int socket, const void *bytes, size_t size, int flags) {
    return fault_at_descriptor(SOCKET_SEND, socket) ? cut(socket)
                                                    : REAL(send)(socket, bytes, size, flags);
}

ssize_t sendmsg(int socket, const struct msghdr *message, int flags) {
    return fault_at_descriptor(SOCKET_SEND, socket) ? cut(socket)
                                                    : REAL(sendmsg)(socket, message, flags);
}

ssize_t recv(int socket, void *bytes, size_t size, int flags) {
    ssize_t got = REAL(recv)(socket, bytes, size, flags);
    return got > 0 && fault_at_descriptor(SOCKET_RECEIVE, socket) ? cut(socket) : got;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
