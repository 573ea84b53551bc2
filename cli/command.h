#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

// The whole of the ordinary command; returns its exit status.
int command_run(int argc, char **argv);

#endif
