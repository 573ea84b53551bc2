// The stretches of code that the input's own unwind directives cover.
#ifndef PARSER_REGION_H
#define PARSER_REGION_H

#include "parser/program.h"

// All are item indexes.
typedef struct {
  uint32_t start, end;
  uint32_t first_content, last_content; // both UINT32_MAX where it has none
  uint8_t family;
  bool detailed; // it has a handler, or its rules change along the code: it was written for this code
} Region;

typedef VECTOR(Region) Regions;

// In the order in which they open.
void regions_find(const Section *section, Regions *regions);

// Tells the section's functions which tables they have. In an image, any region that opens before a
// function's label is a blanket.
void regions_assign(Program *program, const Section *section, const Regions *regions, bool is_image);

#endif
