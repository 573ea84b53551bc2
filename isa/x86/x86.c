// The two x86 ISAs and their calling conventions. x86.h has their quirks.
#include "isa/x86/semantics.h"

#define BIT REGISTER_BIT
#define ALL_REGISTERS REGISTER_RANGE(0, X86_REGISTER_COUNT - 1)
#define SYSV_PRESERVED (BIT(X86_RBX) | BIT(X86_RBP) | REGISTER_RANGE(X86_R12, X86_R15))
#define WIN64_PRESERVED                                                                                      \
  (SYSV_PRESERVED | BIT(X86_RSI) | BIT(X86_RDI) | REGISTER_RANGE(X86_XMM0 + 6, X86_XMM0 + 15))
#define I386_PRESERVED (BIT(X86_RBX) | BIT(X86_RBP) | BIT(X86_RSI) | BIT(X86_RDI))

#define CONVENTION(label, kept, word)                                                                        \
  {                                                                                                          \
    .name = (label), .stack_pointer = X86_RSP, .return_address = X86_RETURN_ADDRESS,                         \
    .frame_pointers = BIT(X86_RBP), .preserved = (kept),                                                     \
    .scratch = ALL_REGISTERS & ~((kept) | BIT(X86_RSP)), .entry_offset = (word), .call_alignment = 16,       \
    .pushes_return_address = true, .callees_may_pop = (word) == 4                                            \
  }

const Convention x86_sysv_convention = CONVENTION("sysv", SYSV_PRESERVED, 8);
static const Convention win64_convention = CONVENTION("win64", WIN64_PRESERVED, 8);
static const Convention i386_convention = CONVENTION("sysv", I386_PRESERVED, 4);

#define VECTOR_NAMES                                                                                         \
  "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", \
      "xmm13", "xmm14", "xmm15", "mm0", "mm1", "mm2", "mm3", "mm4", "mm5", "mm6", "mm7"
#define UPPER_NAMES "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"
#define EIGHT_FROM(first)                                                                                    \
  (first), (first) + 1, (first) + 2, (first) + 3, (first) + 4, (first) + 5, (first) + 6, (first) + 7

static const char *const names_64[] = {"rax", "rcx", "rdx",       "rbx", "rsp",       "rbp",
                                       "rsi", "rdi", UPPER_NAMES, "rip", VECTOR_NAMES};
static const char *const names_32[] = {"eax", "ecx", "edx",       "ebx", "esp",       "ebp",
                                       "esi", "edi", UPPER_NAMES, "eip", VECTOR_NAMES};
static const uint16_t dwarf_64[] = {
    0, 2, 1, 3, 7, 6, 4, 5, EIGHT_FROM(8), 16, EIGHT_FROM(17), EIGHT_FROM(25), EIGHT_FROM(41)};
// i386 lacks the upper registers, whose numbers here belong to nothing.
static const uint16_t dwarf_32[] = {EIGHT_FROM(0),  EIGHT_FROM(200), 8,
                                    EIGHT_FROM(21), EIGHT_FROM(208), EIGHT_FROM(29)};

static const char *const telltales[] = {".intel_syntax", ".att_syntax", ".code64", NULL};

static bool take_directive(Text name, Text arguments, Mode *mode) {
  if (text_is(name, ".intel_syntax") || text_is(name, ".att_syntax")) {
    bool is_intel = text_is(name, ".intel_syntax");
    bool is_bare = arguments.length ? text_is_folded(arguments, "noprefix") : is_intel;
    *mode = (Mode)((*mode & ~(X86_MODE_INTEL | X86_MODE_BARE_REGISTERS)) | (is_intel ? X86_MODE_INTEL : 0) |
                   (is_bare ? X86_MODE_BARE_REGISTERS : 0));
  } else if (text_starts_with(name, ".code") && name.length > 6 && is_digit(name.start[5])) {
    bool is_own = text_is(name, *mode & X86_MODE_WIDE ? ".code64" : ".code32");
    *mode = (Mode)((*mode & ~X86_MODE_OTHER_WIDTH) | (is_own ? 0 : X86_MODE_OTHER_WIDTH));
  } else {
    return false;
  }
  return true;
}

static void set_syntax(Target *target) {
  target->syntax = (Syntax){.comments = COMMENTS_HASH,
                            .dollar_is_immediate = true,
                            .word_directive_size = 2,
                            .align_counts_bytes = target->format != FORMAT_MACHO,
                            .extra_name_characters = "*%-([{}"};
}

static bool configure_64(Target *target, Text architecture) {
  set_syntax(target);
  target->mode = X86_MODE_WIDE;
  target->convention = target->format == FORMAT_COFF ? &win64_convention : &x86_sysv_convention;
  return text_is(architecture, "x86_64") || text_is(architecture, "x86_64h") ||
         text_is_folded(architecture, "amd64");
}

// Darwin's i386 tables number esp and ebp the other way round, and no current system reads them.
static bool configure_32(Target *target, Text architecture) {
  set_syntax(target);
  target->convention = &i386_convention;
  bool is_numbered =
      architecture.length == 4 && architecture.start[0] == 'i' && text_ends_with(architecture, "86");
  return (is_numbered || text_is(architecture, "x86")) && target->format != FORMAT_MACHO;
}

#define SHARED_FIELDS                                                                                        \
  .register_count = X86_REGISTER_COUNT, .code_alignment = 1,                                                 \
  .wide_registers = REGISTER_RANGE(X86_XMM0, X86_XMM0 + 15), .wide_size = 16, .telltales = telltales,        \
  .classify_name = x86_classify_name, .describe = x86_describe_text, .directive = take_directive,            \
  .decode = x86_decode, .free_cache = x86_free_cache, .refine = x86_refine

static const Convention *const conventions_64[] = {&x86_sysv_convention, &win64_convention, NULL};
static const Convention *const conventions_32[] = {&i386_convention, NULL};

const Isa isa_x86_64 = {.name = "x86_64",
                        .word_size = 8,
                        .register_names = names_64,
                        .dwarf_numbers = dwarf_64,
                        .conventions = conventions_64,
                        .configure = configure_64,
                        SHARED_FIELDS};

const Isa isa_i386 = {.name = "i386",
                      .word_size = 4,
                      .register_names = names_32,
                      .dwarf_numbers = dwarf_32,
                      .conventions = conventions_32,
                      .configure = configure_32,
                      SHARED_FIELDS};
