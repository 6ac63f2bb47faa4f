#include "os/threads.h"

#include "os/file_io.h"

#include <errno.h>
#include <linux/membarrier.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <tenon.h>
#include <unistd.h>

bool barrier_prepare(void)
{
#ifdef TENON_NO_INLINE_CALL_ /* ThreadSanitizer cannot see this kind of barrier */
    return false;
#else
    return syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0;
#endif
}

bool barrier_on_all_threads(void)
{
    return syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0;
}

void stack_bounds(char **low, char **high)
{
    pthread_attr_t attributes;
    void *lowest;
    size_t size;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return;
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    *low = lowest;
    *high = *low + size;
}

bool thread_is_alive(pid_t id)
{
    return tgkill(getpid(), id, 0) == 0;
}

/* glibc's pthread_join sleeps on a word of the other thread's descriptor, which pthread_self gives.
 */
bool thread_is_joining_me(pid_t id)
{
    enum { DESCRIPTOR_SIZE = 2048 };
    char path[64], call[64] = "", *rest;
    snprintf(path, sizeof path, "/proc/self/task/%d/syscall", (int)id);
    file_read_at(path, 0, call, sizeof call - 1);
    return strtol(call, &rest, 10) == SYS_futex &&
           strtoull(rest, NULL, 16) - (uintptr_t)pthread_self() < DESCRIPTOR_SIZE;
}

bool start_background_thread(pthread_t *thread, void *(*run)(void *), void *data, const char *name)
{
    pthread_attr_t attributes;
    sigset_t all;
    sigfillset(&all);
    pthread_attr_init(&attributes);
    errno = 0;
    int failure = pthread_attr_setsigmask_np(&attributes, &all);
    if (!failure)
        failure = pthread_create(thread, &attributes, run, data);
    pthread_attr_destroy(&attributes);
    if (!failure)
        pthread_setname_np(*thread, name);
    else if (errno != ENOMEM) /* which pthread_create reports as EAGAIN, like a limit on threads */
        errno = failure;
    return !failure;
}
