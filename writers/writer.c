#include "writers/writer.h"

static const Writer *const writers[] = {&dart_writer, &ghc_writer, &ocaml_writer};

const Writer *writer_recognise(const Program *program) {
  for (size_t i = 0; i < COUNT_OF(writers); i++)
    if (writers[i]->supports(program->target) && writers[i]->recognise(program)) return writers[i];
  return NULL;
}

const Writer *writer_named(const char *name) {
  for (size_t i = 0; i < COUNT_OF(writers); i++)
    if (strcmp(writers[i]->name, name) == 0) return writers[i];
  return NULL;
}
