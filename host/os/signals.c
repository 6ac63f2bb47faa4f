#include "os/signals.h"

#include "base/clock.h"
#include "os/file_io.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <tenon_host.h>
#include <unistd.h>

/* Masks are as the kernel has them: bit 0 is signal 1. */
#define BIT_OF(number) ((uint64_t)1 << ((number)-1))

/* Applications cannot block this one. glibc does, with all the rest, while it starts a thread or a
 * process. */
enum { GLIBC_SIGNAL = 32, MOST_LOOKS = 20 };

/* Looking costs as much as a call over the control socket, so a look serves for this long. */
static const int64_t FRESH_NS = MILLISECONDS(2);

static _Atomic uint64_t starters_mask, main_threads_mask;
static _Atomic int64_t looked_at;

void signals_note_starting_thread(void)
{
    sigset_t blocked;
    pthread_sigmask(SIG_SETMASK, NULL, &blocked);
    uint64_t mask = 0;
    for (int number = 1; number <= 64; number++)
        if (sigismember(&blocked, number) == 1)
            mask |= BIT_OF(number);
    starters_mask = mask;
}

/* While a thread is in sigwait, the signals that it waits for show as unblocked. */
static uint64_t awaited_by_main_thread(void)
{
    char call[256] = "", *arguments;
    file_read_at("/proc/self/syscall", 0, call, sizeof call - 1);
    uint64_t awaited = 0;
    if (strtol(call, &arguments, 10) == SYS_rt_sigtimedwait)
        file_read_at("/proc/self/mem", strtoull(arguments, NULL, 16), &awaited, sizeof awaited);
    return awaited;
}

/* Keeps the last answer if /proc gives none. */
static void look_at_main_thread(void)
{
    for (int look = 0; look < MOST_LOOKS; look++) {
        char status[8192] = "";
        uint64_t mask = awaited_by_main_thread();
        file_read_at("/proc/self/status", 0, status, sizeof status - 1);
        const char *field = strstr(status, "\nSigBlk:");
        if (!field)
            return;
        mask |= strtoull(field + strlen("\nSigBlk:"), NULL, 16);
        if (!(mask & BIT_OF(GLIBC_SIGNAL))) {
            main_threads_mask = mask | awaited_by_main_thread();
            looked_at = clock_ns();
            return;
        }
        sleep_ns(MICROSECONDS(100));
    }
}

void tenon_run_with_signals(void (*work)(void *data), void *data)
{
    if (clock_ns() - looked_at > FRESH_NS)
        look_at_main_thread();
    uint64_t mask = starters_mask | main_threads_mask;
    sigset_t blocked, before;
    sigemptyset(&blocked);
    for (; mask; mask &= mask - 1)
        sigaddset(&blocked, __builtin_ctzll(mask) + 1);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    work(data);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}
