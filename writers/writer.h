// What we know of the programs that write assembly with conventions of their own.
#ifndef WRITERS_WRITER_H
#define WRITERS_WRITER_H

#include "parser/program.h"

typedef enum {
  ENTRY_CALLED,     // in the convention's way
  ENTRY_FRAMED,     // jumped to, with the writer's standard frame already built
  ENTRY_SUSPENDING, // called, but it may take down its caller's standard frame and return in its stead
  ENTRY_NO_CALLER,  // no caller can be found from it
} EntryKind;

// A frame that a frame pointer alone describes. Offsets are from the frame pointer.
typedef struct {
  uint8_t frame_pointer;
  int8_t cfa, saved_frame_pointer, return_address;
} LinkedFrame;

// How one function behaves, where that is not simply the target's convention.
typedef struct {
  const Convention *convention;
  EntryKind entry;
  const LinkedFrame *standard_frame; // NULL where the writer has none
  bool switches_frames;              // it is the runtime's own machinery: declines draw no warning
} Habits;

typedef struct {
  const char *name; // for --abi
  bool (*recognise)(const Program *program);
  bool (*supports)(const Target *target);
  // Optional. Whether a label in code marks data, such as an image's header. Where a writer has this, every
  // other label that reaches the object file starts a function.
  bool (*is_data_label)(Text name);
  // `habits` starts out as the target's.
  void (*adjust)(const Target *target, Text function_name, Habits *habits);
  // Optional. Adds to the parsed code the flow that only the writer's runtime knows of.
  void (*prepare)(Program *program);
} Writer;

// NULL for ordinary code.
const Writer *writer_recognise(const Program *program);
const Writer *writer_named(const char *name);

extern const Writer dart_writer, ghc_writer, ocaml_writer;

#endif
