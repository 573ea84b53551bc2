#include "cli/command.h"
#include "cli/wrapper.h"

int main(int argc, char **argv) {
  return wrapper_is_invoked(argc, argv) ? wrapper_run(argc, argv) : command_run(argc, argv);
}
