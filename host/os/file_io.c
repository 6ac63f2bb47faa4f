#include "os/file_io.h"

#include "base/error.h"
#include "base/shortage.h"
#include "os/pages.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/vfs.h>
#include <unistd.h>

int file_open(const char *path, struct stat *status)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0)
        shortage_note(errno);
    if (descriptor >= 0 && fstat(descriptor, status) != 0) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

bool file_read(int descriptor, size_t size, file_bytes *bytes)
{
    *bytes = (file_bytes){malloc_to_fill(size + 1), 0};
    while (bytes->data && bytes->size < size) {
        ssize_t got =
            pread(descriptor, bytes->data + bytes->size, size - bytes->size, (off_t)bytes->size);
        if (got == 0)
            break;
        if (got > 0) {
            bytes->size += (size_t)got;
        } else if (errno != EINTR) {
            free(bytes->data);
            *bytes = (file_bytes){0};
        }
    }
    return bytes->data != NULL;
}

bool file_read_path(const char *path, size_t limit, struct stat *status, file_bytes *bytes)
{
    *bytes = (file_bytes){0};
    int descriptor = file_open(path, status);
    if (descriptor < 0)
        return false;
    if (S_ISREG(status->st_mode) && (uint64_t)status->st_size <= limit)
        file_read(descriptor, (size_t)status->st_size, bytes);
    else
        errno = S_ISREG(status->st_mode) ? EFBIG : EINVAL;
    close(descriptor);
    return bytes->data != NULL;
}

void file_read_at(const char *path, uint64_t offset, void *into, size_t size)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    TEMP_FAILURE_RETRY(pread(file, into, size, (off_t)offset));
    close(file);
}

bool file_map(const char *path, file_bytes *bytes)
{
    struct stat status;
    int descriptor = file_open(path, &status);
    if (descriptor < 0)
        return false;
    void *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (data == MAP_FAILED)
        return false;
    *bytes = (file_bytes){data, (size_t)status.st_size};
    return true;
}

void file_unmap(file_bytes bytes)
{
    if (bytes.data)
        munmap(bytes.data, bytes.size);
}

bool file_write(int descriptor, file_bytes bytes)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes.size > limit.rlim_cur) {
        errno = EFBIG;
        return false;
    }
    for (size_t done = 0; done < bytes.size;) {
        ssize_t written = write(descriptor, bytes.data + done, bytes.size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* There EAGAIN only means that the server has not delegated the file to this machine. */
static bool is_on_network(int descriptor)
{
    struct statfs volume;
    if (fstatfs(descriptor, &volume) != 0)
        return false;
    uint32_t type = (uint32_t)volume.f_type;
    return type == NFS_SUPER_MAGIC || type == CIFS_SUPER_MAGIC || type == SMB2_SUPER_MAGIC;
}

/* The kernel grants a read lease only on a file that nobody has open for writing. Where it grants
 * none at all, the checks of the content have to do. */
file_writers file_ask_for_writers(int descriptor)
{
    /* Should a writer come during the lease, the notice must not be SIGIO, which is fatal. */
    if (fcntl(descriptor, F_SETSIG, SIGURG) != 0)
        return WRITERS_UNKNOWN;
    if (fcntl(descriptor, F_SETLEASE, F_RDLCK) != 0)
        return errno == EAGAIN && !is_on_network(descriptor) ? WRITERS_SOME : WRITERS_UNKNOWN;
    fcntl(descriptor, F_SETLEASE, F_UNLCK);
    return WRITERS_NONE;
}

char *path_respell(char *end, uint64_t number)
{
    for (; number; number >>= 1)
        end = stpcpy(end, number & 1 ? "./" : "/");
    return end;
}

/* Descriptor numbers come round again, but names must not. The process id lets the probe open it.
 */
static void name_descriptor(int descriptor, char path[PATH_MAX])
{
    static uint64_t serial;
    char *end = path + sprintf(path, "/proc/%d/fd/", (int)getpid());
    sprintf(path_respell(end, ++serial), "%d", descriptor);
}

int file_write_to_memory(const char *label, file_bytes bytes, char path[PATH_MAX])
{
    snprintf(path, 200, "%s", label); /* the kernel refuses a longer one */
    int descriptor = memfd_create(path, MFD_CLOEXEC);
    if (descriptor < 0) {
        shortage_note(errno);
        return -1;
    }
    if (file_write(descriptor, bytes)) {
        name_descriptor(descriptor, path);
        return descriptor;
    }
    int failure = errno;
    close(descriptor);
    errno = failure;
    return -1;
}

static int by_byte(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static tenon_status cannot_list(const char *directory)
{
    shortage_note(errno);
    return error_set(errno == ENOENT   ? TENON_ERROR_NOT_FOUND
                     : errno == ENOMEM ? TENON_ERROR_MEMORY
                                       : TENON_ERROR_SYSTEM,
                     "cannot read the directory %s: %s", directory, strerror(errno));
}

static tenon_status read_names(DIR *stream, const char *directory, file_names *names)
{
    for (;;) {
        errno = 0;
        const struct dirent *found = readdir(stream);
        if (!found)
            return errno ? cannot_list(directory) : TENON_OK;
        if (found->d_name[0] == '.')
            continue;
        char *name = strdup(found->d_name);
        if (!name || !ARRAY_PUSH(*names, name)) {
            free(name);
            return error_no_memory();
        }
    }
}

tenon_status directory_list(const char *directory, file_names *names)
{
    *names = (file_names){0};
    DIR *stream = opendir(directory);
    if (!stream)
        return cannot_list(directory);
    tenon_status status = read_names(stream, directory, names);
    closedir(stream);
    if (status != TENON_OK) {
        EACH (name, *names)
            free(*name);
        free(names->items);
        *names = (file_names){0};
        return status;
    }
    if (names->count)
        qsort(names->items, names->count, sizeof *names->items, by_byte);
    return TENON_OK;
}

file_bytes file_bytes_copy(file_bytes bytes)
{
    unsigned char *data = malloc(bytes.size + 1);
    return data ? (file_bytes){memcpy(data, bytes.data, bytes.size), bytes.size} : (file_bytes){0};
}
