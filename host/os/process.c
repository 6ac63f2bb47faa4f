#include "os/process.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHECK_ALIVE_MS = 20, CHILDREN_PATIENCE_MS = 250 };

static void close_if_open(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

/* In an application that has closed its standard streams, one move could undo another. */
static bool move_clear_of_targets(int *descriptor)
{
    if (*descriptor > PROCESS_LIFELINE)
        return true;
    int moved = fcntl(*descriptor, F_DUPFD_CLOEXEC, PROCESS_LIFELINE + 1);
    close(*descriptor);
    return (*descriptor = moved) >= 0;
}

static bool move_both_clear(int ends[2])
{
    return move_clear_of_targets(&ends[0]) && move_clear_of_targets(&ends[1]);
}

/* This process's environment with `variable` in place of any of its name. The caller frees it. */
static char **environment_with(char *variable)
{
    size_t count = 0, name_size = variable ? strcspn(variable, "=") + 1 : 0;
    while (environ && environ[count])
        count++;
    char **made = calloc(count + 2, sizeof *made), **end = made;
    if (!made)
        return NULL;
    for (size_t i = 0; i < count; i++)
        if (!variable || strncmp(environ[i], variable, name_size) != 0)
            *end++ = environ[i];
    *end = variable;
    return made;
}

static bool silence(posix_spawn_file_actions_t *actions)
{
    return !posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDWR, 0) &&
           !posix_spawn_file_actions_adddup2(actions, STDIN_FILENO, STDOUT_FILENO);
}

/* In a session of its own, so that it has no terminal and its children can be ended with it. */
static int spawn(process *p, char *program, char *variable, int socket, int errors, int lifeline)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    char **environment = environment_with(variable);
    int failure = ENOMEM, last_kept = p->is_worker ? PROCESS_LIFELINE : PROCESS_SOCKET;
    if (environment && !posix_spawn_file_actions_adddup2(&actions, socket, PROCESS_SOCKET) &&
        !posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO) &&
        (p->is_worker ? !posix_spawn_file_actions_adddup2(&actions, lifeline, PROCESS_LIFELINE)
                      : silence(&actions)) &&
        !posix_spawn_file_actions_addclosefrom_np(&actions, last_kept + 1))
        failure = posix_spawn(&p->pid, program, &actions, &attributes, (char *[]){program, NULL},
                              environment);
    free(environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

void process_close_descriptors(process *p)
{
    close_if_open(&p->socket);
    close_if_open(&p->errors);
    close_if_open(&p->lifeline);
}

int process_start(process *p, char *program, char *variable)
{
    int sockets[2] = {-1, -1}, errors[2] = {-1, -1}, lifeline[2] = {-1, -1};
    int type = p->is_worker ? SOCK_SEQPACKET : SOCK_STREAM;
    bool connected =
        socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, sockets) == 0 &&
        pipe2(errors, O_CLOEXEC) == 0 && fcntl(errors[0], F_SETFL, O_NONBLOCK) == 0 &&
        move_both_clear(sockets) && move_both_clear(errors) &&
        (!p->is_worker || (pipe2(lifeline, O_CLOEXEC) == 0 && move_both_clear(lifeline)));
    int failure =
        connected ? spawn(p, program, variable, sockets[1], errors[1], lifeline[0]) : errno;
    close_if_open(&sockets[1]);
    close_if_open(&errors[1]);
    close_if_open(&lifeline[0]);
    p->lifeline = lifeline[1];
    p->socket = sockets[0];
    p->errors = errors[0];
    if (failure) {
        process_close_descriptors(p);
        *p = (process){0};
    }
    return failure;
}

/* They may hold its ports and locks until they have died. One that nobody reaps stays in the group.
 */
static void await_children(const process *p)
{
    for (int waited = 0; waited < CHILDREN_PATIENCE_MS && kill(-p->pid, 0) == 0; waited++)
        sleep_ns(MILLISECONDS(1));
}

void process_stop(process *p)
{
    if (!p->pid)
        return;
    kill(-p->pid, SIGKILL);
    while (waitpid(p->pid, NULL, 0) < 0 && errno == EINTR)
        continue;
    if (!p->is_worker)
        await_children(p);
    process_close_descriptors(p);
    *p = (process){0};
}

/* Leaves it unreaped, so that its id stays its own. The application may have reaped it already. */
static bool has_ended(const process *p, siginfo_t *how)
{
    *how = (siginfo_t){0};
    return waitid(P_PID, (id_t)p->pid, how, WEXITED | WNOHANG | WNOWAIT) != 0 || how->si_pid;
}

siginfo_t process_await_end(const process *p)
{
    siginfo_t how;
    for (int waited = 0; !has_ended(p, &how) && waited < 100; waited++)
        sleep_ns(MICROSECONDS(500));
    return how;
}

void process_read_errors(process *p)
{
    process_copy_errors(p, NULL, NULL);
}

void process_copy_errors(process *p, void (*take)(void *, const char *, size_t), void *data)
{
    char text[PROCESS_TAIL_SIZE + (1 << 14)];
    size_t size = p->tail_size;
    memcpy(text, p->tail, size);
    /* Enough reads to empty the pipe, but not to follow an endless writer. */
    for (int i = 0; i < 5 && p->errors >= 0; i++) {
        ssize_t got = read(p->errors, text + size, sizeof text - size);
        if (got == 0)
            close_if_open(&p->errors);
        if (got <= 0)
            break;
        if (take)
            take(data, text + size, (size_t)got);
        size_t total = size + (size_t)got;
        size = total < PROCESS_TAIL_SIZE ? total : PROCESS_TAIL_SIZE;
        memmove(text, text + total - size, size);
    }
    memcpy(p->tail, text, p->tail_size = size);
}

/* A child of the process may hold the socket open, so its end is not the only sign of death. */
static transfer await(process *p, short event)
{
    for (;;) {
        int64_t left = (p->deadline_ns - clock_ns()) / MILLISECONDS(1);
        struct pollfd waits[] = {{p->socket, event, 0}, {p->errors, POLLIN, 0}};
        siginfo_t how;
        poll(waits, 2, left < 0 ? 0 : left < CHECK_ALIVE_MS ? (int)left : CHECK_ALIVE_MS);
        if (waits[1].revents)
            process_read_errors(p);
        if (waits[0].revents)
            return TRANSFER_DONE;
        if (has_ended(p, &how))
            return poll(waits, 1, 0) > 0 ? TRANSFER_DONE : TRANSFER_BROKEN;
        if (left <= 0)
            return TRANSFER_TIMED_OUT;
    }
}

static transfer move_bytes(process *p, short direction, char *at, size_t size)
{
    while (size) {
        ssize_t moved = direction == POLLIN
                            ? recv(p->socket, at, size, MSG_DONTWAIT)
                            : send(p->socket, at, size, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (moved > 0) {
            at += moved;
            size -= (size_t)moved;
            continue;
        }
        bool must_wait = moved < 0 && (errno == EAGAIN || errno == EINTR);
        transfer state = must_wait ? await(p, direction) : TRANSFER_BROKEN;
        if (state != TRANSFER_DONE)
            return state;
    }
    return TRANSFER_DONE;
}

transfer process_send(process *p, const void *data, size_t size)
{
    return move_bytes(p, POLLOUT, (char *)data, size);
}

transfer process_receive(process *p, void *data, size_t size)
{
    return move_bytes(p, POLLIN, data, size);
}

bool process_describe_end(bool is_signal, int number, char *text, size_t size)
{
    const char *name = is_signal ? sigabbrev_np(number) : NULL;
    if (name)
        snprintf(text, size, "crashed with SIG%s (%s)", name, sigdescr_np(number));
    else if (!is_signal)
        snprintf(text, size, "exited with status %d", number);
    return name || !is_signal;
}

long process_count_threads(void)
{
    struct stat status;
    return stat("/proc/self/task", &status) == 0 ? (long)status.st_nlink - 2 : 1;
}
