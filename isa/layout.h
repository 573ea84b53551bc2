// Frame-pointer layouts: where a frame record keeps the caller's frame pointer and the return address.
#ifndef ISA_LAYOUT_H
#define ISA_LAYOUT_H

#include "frame/row.h"

typedef struct FrameLayout FrameLayout;

// A layout on one target. Offsets are in bytes from the frame pointer.
typedef struct {
  uint8_t frame_pointer;
  bool back_chain; // `return_address` and `cfa` count from the caller's frame pointer, found at `link`
  int32_t link, return_address, cfa;
} FrameRecord;

// NULL for a name that is no layout's.
const FrameLayout *layout_named(const char *name);

// Each layout in turn, from 0; NULL past the last.
const FrameLayout *layout_at(size_t index);

// The layout that the target's usual compiler builds.
const FrameLayout *layout_default(const Target *target);

const char *layout_name(const FrameLayout *layout);
bool layout_fits(const FrameLayout *layout, const Target *target);

// These two need a layout that fits the target.
FrameRecord layout_record(const FrameLayout *layout, const Target *target);
const Row *layout_row(const FrameLayout *layout, const Target *target, Arena *arena);

#endif
