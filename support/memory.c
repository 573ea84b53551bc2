#include "support/memory.h"

#include <err.h>
#include <malloc.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = 4096, HUGE_PAGE = 2 << 20, FIRST_CHUNK = 16 << 10, LARGEST_CHUNK = 256 << 10 };

struct ArenaChunk {
  struct ArenaChunk *previous;
  size_t size;
};

void (*memory_on_exhaustion)(void);

// Faulting a large block in page by page would cost more than filling it.
static void *checked(void *block, size_t size) {
  if (!block) {
    if (memory_on_exhaustion) memory_on_exhaustion();
    errx(2, "out of memory");
  }
  size_t lead = (uintptr_t)block % PAGE;
  if (size >= HUGE_PAGE) (void)madvise((char *)block - lead, malloc_usable_size(block) + lead, MADV_HUGEPAGE);
  return block;
}

void *memory_zeroed(size_t size) { return checked(calloc(1, size ? size : 1), size); }
void *memory_resize(void *block, size_t size) { return checked(realloc(block, size ? size : 1), size); }

// On huge pages, the heap's faults and TLB misses no longer take a fifth of the run.
void memory_prepare_heap(void) {
  enum { HEAP_SIZE = 32 << 20, LARGEST_IN_HEAP = 4 << 20 };
  mallopt(M_MMAP_THRESHOLD, LARGEST_IN_HEAP);
  mallopt(M_TRIM_THRESHOLD, 2 * HEAP_SIZE);
  mallopt(M_TOP_PAD, HEAP_SIZE);
  mallopt(M_ARENA_MAX, 1); // threads seldom allocate, and should have these pages too
  char *start = sbrk(0);
  void *volatile block = malloc(HUGE_PAGE);
  (void)madvise(start - (uintptr_t)start % PAGE, (size_t)((char *)sbrk(0) - start), MADV_HUGEPAGE);
  free(block);
}

void arena_grow(Arena *arena, size_t size) {
  size_t room = arena->chunks ? 2 * arena->chunks->size : FIRST_CHUNK;
  if (room > LARGEST_CHUNK) room = LARGEST_CHUNK;
  if (room <= size) room = size + 8;
  struct ArenaChunk *chunk = memory_resize(NULL, sizeof *chunk + room);
  *chunk = (struct ArenaChunk){arena->chunks, room};
  *arena = (Arena){chunk, (char *)(chunk + 1), room};
}

void *arena_zeroed(Arena *arena, size_t size) { return memset(arena_allocate(arena, size), 0, size); }

void *arena_copy(Arena *arena, const void *source, size_t size) {
  void *block = arena_allocate(arena, size);
  return size ? memcpy(block, source, size) : block;
}

char *arena_string(Arena *arena, const char *start, size_t length) {
  char *string = arena_allocate(arena, length + 1);
  if (length) memcpy(string, start, length);
  string[length] = '\0';
  return string;
}

static void free_chunks(struct ArenaChunk *chunk) {
  while (chunk) {
    struct ArenaChunk *previous = chunk->previous;
    free(chunk);
    chunk = previous;
  }
}

void arena_reset(Arena *arena) {
  struct ArenaChunk *chunk = arena->chunks;
  if (!chunk) return;
  free_chunks(chunk->previous);
  chunk->previous = NULL;
  *arena = (Arena){chunk, (char *)(chunk + 1), chunk->size};
}

void arena_free(Arena *arena) {
  free_chunks(arena->chunks);
  *arena = (Arena){0};
}

void *vector_grow(void *items, size_t *capacity, size_t wanted, size_t item_size) {
  *capacity = wanted > 2 * *capacity + 8 ? wanted : 2 * *capacity + 8;
  return memory_resize(items, *capacity * item_size);
}
