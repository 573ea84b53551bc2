// The unwind formats and symbol labels that a target gets.
#ifndef EMIT_EMITTER_H
#define EMIT_EMITTER_H

#include "emit/splicer.h"

typedef struct {
  UnwindFamily family; // of the input's directives that it keeps or replaces

  // Optional. Writes statements that must open the file, with no newline.
  void (*open_file)(const Program *program, Buffer *output);

  // Describes one procedure. The input's OPEN, CLOSE and RULE directives of this family are removed for it;
  // what becomes of the other roles in the function's region is the emitter's to decide.
  void (*emit)(Splicer *splicer, const Procedure *procedure);

  // Optional. Comes before any removal, for a function with tables of its own that are to be replaced. True
  // if they cannot be taken away whole, and it has dealt with them in place.
  bool (*revise)(Splicer *splicer, const Procedure *procedure);

  // Optional. For a function that is left alone by --skip, and has no tables of this family.
  void (*emit_skipped)(Splicer *splicer, const Procedure *procedure);
} Emitter;

// Gives a function what it lacks of a type and a size. `symbol` is its label or an alias.
typedef void Labeller(Splicer *splicer, const Procedure *procedure, const Symbol *symbol);

enum { MAX_EMITTERS = 2 };

typedef struct {
  const Emitter *emitters[MAX_EMITTERS]; // the rest are NULL
  Labeller *label;                       // NULL where the format has no types or sizes
} Backend;

// False where we have no unwind format for the target.
bool backend_for(const Target *target, Backend *backend);

extern const Emitter dwarf_emitter, elf_emitter, macho_emitter;
Labeller elf_label;

#endif
