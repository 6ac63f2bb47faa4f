/* What the host needs to know of threads beyond POSIX. Nothing here sets an error. */
#ifndef HOST_OS_THREADS_H
#define HOST_OS_THREADS_H

#include <pthread.h>
#include <stdbool.h>
#include <sys/types.h>

/* Whether barrier_on_all_threads can be used in this process. Call it once, at load. */
bool barrier_prepare(void);

/* Has every running thread execute a full memory barrier, so that they need none of their own. */
bool barrier_on_all_threads(void);

/* Where this thread's own stack lies. They are left as they are if that is unknown. */
void stack_bounds(char **low, char **high);

/* Whether the thread with this ID, from gettid, is still in this process. */
bool thread_is_alive(pid_t id);

/* Whether that thread is in pthread_join, waiting for this one. False if the kernel does not say.
 */
bool thread_is_joining_me(pid_t id);

/* Starts a thread that takes no signals. False with errno. */
bool start_background_thread(pthread_t *thread, void *(*run)(void *), void *data, const char *name);

#endif
