// cfinject in the assembler's place: it filters the input and hands the result to the real assembler.
#ifndef CLI_WRAPPER_H
#define CLI_WRAPPER_H

#include <stdbool.h>

// Whether we were run as `as`, as `TRIPLE-as`, or as `cfinject --wrap PROGRAM ...`.
bool wrapper_is_invoked(int argc, char **argv);

// Returns the exit status.
int wrapper_run(int argc, char **argv);

// Prints the folder that holds our `as`, and returns the exit status.
int wrapper_print_directory(void);

#endif
