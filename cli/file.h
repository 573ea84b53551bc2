// Output files that are replaced whole or not at all.
#ifndef CLI_FILE_H
#define CLI_FILE_H

#include <stdbool.h>
#include <stdio.h>

typedef void FileWriter(void *context, FILE *stream);

// A NULL path is standard output. False, after a message, on failure.
bool file_write(const char *path, FileWriter *write, void *context);

#endif
