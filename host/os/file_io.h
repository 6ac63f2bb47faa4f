/* Whole files and directories, in and out of memory. Any thread. */
#ifndef HOST_OS_FILE_IO_H
#define HOST_OS_FILE_IO_H

#include "base/array.h"
#include "base/prefix.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <tenon.h>

/* The owner frees `data`. */
typedef struct file_bytes {
    unsigned char *data;
    size_t size;
} file_bytes;

/* The caller frees it. None, with no error set, if there is no memory. */
file_bytes file_bytes_copy(file_bytes bytes);

/* Opens a file to read it, without waiting for a FIFO; -1 with errno if it cannot. */
int file_open(const char *path, struct stat *status);

/* Reads the first `size` bytes, fewer if the file has shrunk. It does not use the descriptor's
 * position, which a forked child shares. False with errno if it cannot. */
bool file_read(int descriptor, size_t size, file_bytes *bytes);

/* Both of those, for a regular file of at most `limit` bytes. */
bool file_read_path(const char *path, size_t limit, struct stat *status, file_bytes *bytes);

/* For files in /proc, which have no size. Leaves `into` as it is if the file cannot be read. */
void file_read_at(const char *path, uint64_t offset, void *into, size_t size);

/* Maps a whole file for reading, which outlasts its removal and holds no descriptor. False with
 * errno if it cannot. Unmapping no bytes does nothing. */
bool file_map(const char *path, file_bytes *bytes);
void file_unmap(file_bytes bytes);

/* Fills an empty file. False with errno if it cannot; never raises SIGXFSZ. */
bool file_write(int descriptor, file_bytes bytes);

/* What follows the last slash. */
const char *path_name(const char *path);

/* Adds steps to a path that change nothing but spell out `number`: at most 128 bytes. The dynamic
 * loader takes each spelling for a new name. Gives the new end. */
char *path_respell(char *end, uint64_t number);

/* Whether any process has the file open for writing. The kernel tells only the file's owner and
 * root, and nobody on a network file system. */
typedef enum file_writers { WRITERS_NONE, WRITERS_SOME, WRITERS_UNKNOWN } file_writers;
file_writers file_ask_for_writers(int descriptor);

static inline bool file_has_writer(int descriptor)
{
    return file_ask_for_writers(descriptor) == WRITERS_SOME;
}

/* Puts the bytes in a file that exists only in memory. Gives its descriptor, and a path that this
 * process has never used and that its children can open; or -1 with errno. */
int file_write_to_memory(const char *label, file_bytes bytes, char path[PATH_MAX]);

/* The names in a directory that do not start with a dot, sorted by byte. The caller frees each name
 * and the array. */
typedef ARRAY(char *) file_names;
tenon_status directory_list(const char *directory, file_names *names);

#endif
