#include "cli/job.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

// A thread takes this many functions at a time, and is worth starting for this much input.
enum { BATCH = 16, TEXT_FOR_A_THREAD = 200 << 10, MAX_REVISITS = 6, STACK_SIZE = 8 << 20 };

static void *work(void *context) {
  Worker *worker = context;
  Job *job = worker->job;
  const Function *functions = job->program->functions.items;
  size_t count = job->program->functions.count;
  for (size_t first = 0; (first = atomic_fetch_add(&job->next_function, BATCH)) < count;)
    for (size_t i = first; i < count && i < first + BATCH; i++)
      if (!functions[i].parent) function_process(worker, &functions[i], NULL);
  return NULL;
}

static size_t count_workers(const Program *program) {
  size_t wanted = 1 + (program->source->length + program->source->flat.count) / TEXT_FOR_A_THREAD;
  cpu_set_t processors;
  if (wanted == 1 || program->functions.count <= BATCH ||
      sched_getaffinity(0, sizeof processors, &processors))
    return 1;
  size_t available = (size_t)CPU_COUNT(&processors);
  if (available > MAX_WORKERS) available = MAX_WORKERS;
  return wanted < available ? wanted : available;
}

// Where a thread cannot start, the others do its share.
static void work_in_parallel(Job *job) {
  pthread_t threads[MAX_WORKERS];
  size_t started = 1;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_SIZE);
  while (started < job->worker_count &&
         !pthread_create(&threads[started], &attributes, work, &job->workers[started]))
    started++;
  pthread_attr_destroy(&attributes);
  work(&job->workers[0]);
  while (--started) pthread_join(threads[started], NULL);
}

static uint32_t receiver_of(const Job *job, const Arrival *arrival) {
  const Function *function = arrival->destination.function;
  return (uint32_t)((function->parent ? function->parent : function) - job->program->functions.items);
}

typedef VECTOR(uint32_t) Indexes;

static void enqueue_receivers(Job *job, Indexes *queue, const Arrival *departures) {
  for (const Arrival *departure = departures; departure; departure = departure->next) {
    Result *receiver = &job->results[receiver_of(job, departure)];
    if (receiver->queued || receiver->revisits == MAX_REVISITS) continue;
    VECTOR_PUSH(*queue, receiver_of(job, departure));
    receiver->queued = true;
  }
}

static void post_departures(Job *job, uint32_t source) {
  const Result *result = &job->results[source];
  for (const Arrival *departure = result->departures; departure; departure = departure->next) {
    Notices *notices = &job->results[receiver_of(job, departure)].notices;
    VECTOR_PUSH(*notices, (Notice){departure, source, result->revisits});
  }
}

static bool are_alike(const Arrival *left, const Arrival *right) {
  return left->destination.address == right->destination.address &&
         left->destination.function == right->destination.function && left->is_sure == right->is_sure &&
         left->by_jump == right->by_jump && packed_states_equal(left->state, right->state);
}

// Many functions bring the same frame to one stub.
static const Arrival *gather_arrivals(Job *job, const Result *receiver) {
  enum { COMPARED = 8 };
  const Arrival *arrivals = NULL;
  VECTOR_EACH (notice, receiver->notices) {
    if (notice->revisits != job->results[notice->source].revisits) continue;
    const Arrival *twin = arrivals;
    for (int i = 0; twin && !are_alike(twin, notice->arrival); i++) twin = i < COMPARED ? twin->next : NULL;
    if (twin) continue;
    Arrival *copy = arena_copy(&job->workers[0].arena, notice->arrival, sizeof *copy);
    copy->next = arrivals;
    arrivals = copy;
  }
  return arrivals;
}

static bool have_changed(const Arrival *old, const Arrival *new) {
  for (; old && new &&are_alike(old, new); old = old->next) new = new->next;
  return old || new;
}

// Each function was first taken by itself. Those that others enter with a frame are now done again.
static void follow_departures(Job *job) {
  Indexes queue = {0};
  for (uint32_t i = 0; i < job->program->functions.count; i++) {
    post_departures(job, i);
    enqueue_receivers(job, &queue, job->results[i].departures);
  }
  for (size_t next = 0; next < queue.count; next++) {
    uint32_t index = queue.items[next];
    Result *result = &job->results[index];
    const Arrival *old = result->departures;
    result->queued = false;
    result->revisits++;
    function_process(&job->workers[0], &job->program->functions.items[index], gather_arrivals(job, result));
    post_departures(job, index);
    if (!have_changed(old, result->departures)) continue;
    enqueue_receivers(job, &queue, old);
    enqueue_receivers(job, &queue, result->departures);
  }
  VECTOR_FREE(queue);
}

void job_run(Job *job) {
  const Program *program = job->program;
  const Options *options = job->options;
  job->results = memory_zeroed(program->functions.count * sizeof *job->results);
  job->worker_count = count_workers(program);
  for (size_t i = 0; i < job->worker_count; i++)
    job->workers[i] =
        (Worker){.job = job, .analysis = analysis_create(program), .splicer = {.program = program}};
  if (options->layout && options->task != TASK_CHECK_FRAME_POINTERS)
    job->fixed_row = layout_row(options->layout, program->target, &job->workers[0].arena);
  work_in_parallel(job);
  follow_departures(job);
}

void job_diagnose(const Job *job, Diagnostics *diagnostics) {
  for (const Result *result = job->results; result < job->results + job->program->functions.count; result++) {
    for (uint32_t i = result->warnings.first; i < result->warnings.end; i++) {
      const Splicer *splicer = &result->worker->splicer;
      const Warning *warning = &splicer->warnings.items[i];
      diagnose(diagnostics, warning->problem, warning->offset, "%.*s", (int)warning->length,
               splicer->texts.items + warning->text);
    }
  }
}

static uint32_t first_offset(const Result *result) {
  return result->worker->splicer.edits.items[result->edits.first].offset;
}

static int by_first_offset(const void *left, const void *right) {
  uint32_t left_offset = first_offset(*(const Result *const *)left);
  uint32_t right_offset = first_offset(*(const Result *const *)right);
  return (left_offset > right_offset) - (left_offset < right_offset);
}

// Functions come by section; put in the text's order, their edits seldom need sorting.
void job_collect_changes(const Job *job, Changes *changes) {
  VECTOR(const Result *) results = {0};
  size_t total = 0;
  bool in_order = true;
  for (const Result *result = job->results; result < job->results + job->program->functions.count; result++) {
    if (result->edits.first == result->edits.end) continue;
    in_order &= !results.count || first_offset(VECTOR_LAST(results)) < first_offset(result);
    VECTOR_PUSH(results, result);
    total += result->edits.end - result->edits.first;
  }
  if (!in_order) qsort((void *)results.items, results.count, sizeof(Result *), by_first_offset);
  VECTOR_RESERVE(*changes, total);
  VECTOR_EACH (result, results) {
    const Splicer *splicer = &(*result)->worker->splicer;
    for (const Edit *edit = splicer->edits.items + (*result)->edits.first;
         edit < splicer->edits.items + (*result)->edits.end; edit++)
      VECTOR_PUSH(*changes, (Change){edit->offset, edit->removed, edit->length, (uint32_t)changes->count + 1,
                                     buffer_text(&splicer->texts).start + edit->text});
  }
  free((void *)results.items);
}

void job_free(Job *job) {
  for (size_t i = 0; i < job->worker_count; i++) {
    analysis_free(job->workers[i].analysis);
    splicer_free(&job->workers[i].splicer);
    arena_free(&job->workers[i].arena);
  }
  for (size_t i = 0; job->results && i < job->program->functions.count; i++)
    VECTOR_FREE(job->results[i].notices);
  free(job->results);
}
