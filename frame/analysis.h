// Works out the row at every instruction of a function and its `.cold` parts.
#ifndef FRAME_ANALYSIS_H
#define FRAME_ANALYSIS_H

#include "frame/listing.h"
#include "frame/machine.h"
#include "writers/writer.h"

// Control that passes from one function into another with a frame still built.
typedef struct Arrival {
  Destination destination;
  const PackedState *state;
  bool is_sure; // by a jump that names its target, or by running on from code that has no `.size`
  bool by_jump; // an unconditional one
  const struct Arrival *next;
} Arrival;

typedef struct Analysis Analysis;

// One for each thread.
Analysis *analysis_create(const Program *program);
void analysis_free(Analysis *analysis);

// `arrivals` lists what other functions bring to this one. With a `fixed_row`, every instruction gets that.
// The results last until the next run.
void analysis_run(Analysis *analysis, const Function *function, const Habits *habits, const Arrival *arrivals,
                  const Row *fixed_row);

// False past the last part. A part that holds no code gives a procedure with `first == end`.
bool analysis_procedure(Analysis *analysis, size_t part, Procedure *procedure);

// What this function brings to others, copied to `arena`.
const Arrival *analysis_departures(Analysis *analysis, Arena *arena);

// The instruction to blame for a declined row.
size_t procedure_cause(const Procedure *procedure, size_t index);

#endif
