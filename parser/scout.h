// A thread that reads ahead of the builder, and describes the instruction lines whose meaning depends on
// nothing but their text and the mode. The builder never waits for it, and checks each guess at the mode, so
// the result is the same however far it gets.
#ifndef PARSER_SCOUT_H
#define PARSER_SCOUT_H

#include "parser/line_cache.h"
#include "parser/program.h"

typedef struct {
  Described described; // its symbol means nothing to the builder
  uint32_t offset;
  uint16_t label_length; // see LineSearch.label
  Mode mode;
} ScoutedLine;

typedef struct Scout Scout;

// The builder is at `offset`. NULL where too little text is left, or no processor is spare.
Scout *scout_start(Program *program, uint32_t offset, Mode mode);

// NULL where the scout has nothing on the statement. The offsets must ascend.
const ScoutedLine *scout_find(Scout *scout, uint32_t offset, Mode mode);

void scout_finish(Scout *scout);

#endif
