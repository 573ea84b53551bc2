// Rows as `.cfi_` directives: the difference from each row to the next, with absolute offsets.
#include "emit/dwarf_escape.h"
#include "emit/emitter.h"

// How many changes ahead a row may come back and still be remembered.
enum { LOOK_AHEAD = 32 };

typedef struct {
  size_t index;
  const Row *row;
} Step;

typedef struct {
  Splicer *splicer;
  const Procedure *procedure;
  const Isa *isa;
  size_t index;
  RegisterSet in_first_row; // gas moves that row into the CIE, where `.cfi_restore` would find it
  bool has_arguments_sizes;
} Writer;

static Buffer *directive(const Writer *writer, const char *name) {
  Buffer *text = splice_at(writer->splicer, writer->index);
  buffer_string(text, name);
  return text;
}

static Buffer *about_register(const Writer *writer, const char *name, uint8_t reg) {
  Buffer *text = directive(writer, name);
  buffer_integer(text, writer->isa->dwarf_numbers[reg]);
  return text;
}

static void with_number(Buffer *text, int32_t number) {
  buffer_string(text, ",");
  buffer_integer(text, number);
}

static bool is_plain(const CfaRule *rule) { return !rule->indirect && !rule->scaled && rule->offset >= 0; }

static void write_cfa(const Writer *writer, const CfaRule *from, const CfaRule *to) {
  if (memcmp(from, to, sizeof *to) == 0) return;
  if (!is_plain(to)) escape_cfa(directive(writer, ""), writer->isa, to);
  else if (is_plain(from) && from->base == to->base)
    buffer_integer(directive(writer, ".cfi_def_cfa_offset "), to->offset);
  else if (is_plain(from) && from->offset == to->offset)
    about_register(writer, ".cfi_def_cfa_register ", to->base);
  else with_number(about_register(writer, ".cfi_def_cfa ", to->base), to->offset);
}

// Assemblers take only offsets that are whole words.
static void write_place(const Writer *writer, const Place *place) {
  const Isa *isa = writer->isa;
  if (place->kind == PLACE_LOST) about_register(writer, ".cfi_undefined ", place->reg);
  else if (place->kind == PLACE_IN_REGISTER)
    with_number(about_register(writer, ".cfi_register ", place->reg), isa->dwarf_numbers[place->base]);
  else if (place->kind == PLACE_AT_CFA && !place->scaled && place->offset % isa->word_size == 0)
    with_number(about_register(writer, ".cfi_offset ", place->reg), place->offset);
  else escape_place(directive(writer, ""), isa, place);
}

static void write_change(const Writer *writer, const Row *from, const Row *to) {
  write_cfa(writer, &from->cfa, &to->cfa);
  const Place *old = from->places;
  const Place *old_end = old + from->place_count;
  for (const Place *place = to->places, *end = place + to->place_count; place < end || old < old_end;) {
    if (place == end || (old < old_end && old->reg < place->reg)) {
      about_register(writer,
                     registers_have(writer->in_first_row, old->reg) ? ".cfi_same_value " : ".cfi_restore ",
                     old->reg);
      old++;
      continue;
    }
    bool had_place = old < old_end && old->reg == place->reg;
    if (!had_place || memcmp(old, place, sizeof *place) != 0) write_place(writer, place);
    old += had_place;
    place++;
  }
  if (from->return_address_signed != to->return_address_signed) directive(writer, ".cfi_negate_ra_state");
}

// What `.cfi_startproc` sets up or, with the return address lost, what stands for a declined row.
static const Row *make_row(const Writer *writer, bool declined) {
  const Convention *convention = writer->procedure->program->target->convention;
  Row *row = arena_zeroed(splicer_arena(writer->splicer), sizeof *row + sizeof(Place));
  row->cfa = (CfaRule){.base = convention->stack_pointer, .offset = convention->entry_offset};
  row->place_count = declined || convention->pushes_return_address;
  row->places[0] =
      (Place){writer->procedure->convention->return_address, declined ? PLACE_LOST : PLACE_AT_CFA,
              .offset = declined ? 0 : -convention->entry_offset};
  return row;
}

static size_t find_steps(const Writer *writer, Step *steps) {
  const Procedure *procedure = writer->procedure;
  const Row *const *rows = procedure->rows;
  size_t count = 0;
  for (size_t i = procedure->first; i < procedure->end; i++)
    if (i == procedure->first || (rows[i] != rows[i - 1] && !rows_agree(rows[i], rows[i - 1])))
      steps[count++] = (Step){i, rows[i]->decline ? make_row(writer, true) : rows[i]};
  return count;
}

// The later step that goes back into this step's frame, as after an epilogue; or 0.
static size_t find_return_to(const Step *steps, size_t from, size_t count) {
  for (size_t to = from + 2; to < count && to < from + LOOK_AHEAD; to++)
    if (steps[to].row->place_count > steps[to - 1].row->place_count &&
        rows_agree(steps[from].row, steps[to].row) &&
        memcmp(&steps[to].row->cfa, &steps[to - 1].row->cfa, sizeof(CfaRule)) != 0)
      return to;
  return 0;
}

static void write_steps(Writer *writer, const Step *steps, size_t count) {
  const Row *row = make_row(writer, false);
  size_t restore_at = 0;
  for (size_t i = 0; i < count; row = steps[i++].row) {
    writer->index = steps[i].index;
    if (i && i == restore_at) {
      directive(writer, ".cfi_restore_state");
      continue;
    }
    // LLVM's unwinder would restore the size of the arguments too.
    if (i > restore_at && !writer->has_arguments_sizes && steps[i].row->place_count <= row->place_count) {
      size_t back = find_return_to(steps, i - 1, count);
      if (back) directive(writer, ".cfi_remember_state"), restore_at = back;
    }
    write_change(writer, row, steps[i].row);
    for (size_t j = 0; !i && j < steps[0].row->place_count; j++)
      writer->in_first_row |= REGISTER_BIT(steps[0].row->places[j].reg);
  }
}

// The input's personality and LSDA open the new region; sizes of arguments keep their place among the code.
static void carry_over(Writer *writer, UnwindRole role) {
  const Procedure *procedure = writer->procedure;
  const Function *function = procedure->function;
  writer->index = procedure->first;
  for (uint32_t i = function->region_start; !function->under_blanket && i < function->region_end; i++) {
    const Item *item = &function->section->items.items[i];
    if (item->kind != ITEM_UNWIND || item->unwind.family != UNWIND_DWARF || item->unwind.role != role)
      continue;
    splice_remove(writer->splicer, item);
    while (role == UNWIND_ARGUMENTS_SIZE && writer->index < procedure->end &&
           procedure->instructions[writer->index].item < i)
      writer->index++;
    if (writer->index < procedure->end)
      buffer_append(directive(writer, ""), item_text(procedure->program, item));
    writer->has_arguments_sizes |= role == UNWIND_ARGUMENTS_SIZE;
  }
}

// A `.cold` part has its parent's key.
static bool signs_with_key_b(const Procedure *procedure, const Step *steps, size_t count) {
  while (count && !steps[count - 1].row->return_address_signed) count--;
  for (size_t i = 0; count && i < procedure->count; i++) {
    const Operation *operation = procedure->instructions[i].operation;
    if (operation->effect_count && operation->effects->kind == EFFECT_SIGN &&
        operation->effects->offset == SIGNING_KEY_B)
      return true;
  }
  return false;
}

static void emit(Splicer *splicer, const Procedure *procedure) {
  const Convention *convention = procedure->convention, *usual = procedure->program->target->convention;
  Writer writer = {splicer, procedure, procedure->program->target->isa, procedure->first, 0, false};
  Step *steps = arena_allocate(splicer_arena(splicer), (procedure->end - procedure->first) * sizeof *steps);
  size_t step_count = find_steps(&writer, steps);
  directive(&writer, ".cfi_startproc");
  if (signs_with_key_b(procedure, steps, step_count)) directive(&writer, ".cfi_b_key_frame");
  if (convention->return_address != usual->return_address)
    about_register(&writer, ".cfi_return_column ", convention->return_address);
  carry_over(&writer, UNWIND_HANDLER);
  // Unwinders take the CFA for the caller's stack pointer, unless they are told otherwise.
  if ((convention->entry_offset && !convention->pushes_return_address) ||
      convention->stack_pointer != usual->stack_pointer)
    escape_value_below_cfa(directive(&writer, ""), writer.isa, convention->stack_pointer,
                           convention->entry_offset);
  carry_over(&writer, UNWIND_ARGUMENTS_SIZE);
  write_steps(&writer, steps, step_count);
  buffer_string(splice_after_previous(splicer, procedure->end), ".cfi_endproc");
}

const Emitter dwarf_emitter = {.family = UNWIND_DWARF, .emit = emit};
