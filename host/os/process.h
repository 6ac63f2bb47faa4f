/* A child process that the host talks to over a socket, and whose standard error it reads. It has
 * none of the application's other descriptors, and the application may reap it. */
#ifndef HOST_OS_PROCESS_H
#define HOST_OS_PROCESS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

enum { PROCESS_SOCKET = 3, PROCESS_LIFELINE = 4, PROCESS_TAIL_SIZE = 4096 };

/* All zero is none. */
typedef struct process {
    /* Set before it starts. A worker's socket carries records, and it shares standard input and
     * output. */
    bool is_worker;
    pid_t pid;
    int socket, errors;
    int lifeline; /* a worker's: nothing is written to this pipe, so only its closing is news */
    int64_t deadline_ns;          /* for sending and receiving */
    char tail[PROCESS_TAIL_SIZE]; /* the end of its standard error */
    size_t tail_size;
} process;

typedef enum transfer { TRANSFER_DONE, TRANSFER_BROKEN, TRANSFER_TIMED_OUT } transfer;

/* Gives 0, or the errno of the failure. The child has its end of the socket at PROCESS_SOCKET,
 * a worker its end of the lifeline at PROCESS_LIFELINE, and this process's environment but for
 * `variable`, which is "NAME=VALUE" or NULL. */
int process_start(process *p, char *program, char *variable);

/* For a forked child, to which the process does not belong. */
void process_close_descriptors(process *p);

/* Kills it, with whatever it started. Unless it is a worker, waits briefly for those to die too. */
void process_stop(process *p);

transfer process_send(process *p, const void *data, size_t size);
transfer process_receive(process *p, void *data, size_t size);

/* Brings `tail` up to date. */
void process_read_errors(process *p);

/* The same, and gives `take` all that it reads. */
void process_copy_errors(process *p, void (*take)(void *data, const char *text, size_t size),
                         void *data);

/* Waits briefly for it to end. `si_pid` is 0 if it has not, or if somebody else has its status. */
siginfo_t process_await_end(const process *p);

/* Writes "crashed with SIGBUS (Bus error)" or "exited with status 1"; false for no known signal. */
bool process_describe_end(bool is_signal, int number, char *text, size_t size);

/* How many threads this process has. */
long process_count_threads(void);

#endif
