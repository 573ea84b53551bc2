#include "cli/job.h"

#include "support/thread.h"

#include <sched.h>
#include <stdatomic.h>

// A thread takes this many functions at a time, and is worth starting for this much input.
enum { BATCH = 8, TEXT_FOR_A_THREAD = 200 << 10, MAX_REVISITS = 6 };

static size_t batch_end(const Job *job, size_t batch) {
  size_t count = job->program->functions.count;
  return (batch + 1) * BATCH < count ? (batch + 1) * BATCH : count;
}

// False when none is left.
static bool do_batch(Worker *worker) {
  Job *job = worker->job;
  const Function *functions = job->program->functions.items;
  size_t batch = atomic_fetch_add(&job->next_batch, 1);
  if (batch * BATCH >= job->program->functions.count) return false;
  for (size_t i = batch * BATCH; i < batch_end(job, batch); i++)
    if (!functions[i].parent) function_process(worker, &functions[i], NULL);
  job->finished[batch] = true;
  return true;
}

static void *work(void *worker) {
  while (do_batch(worker)) {
  }
  return NULL;
}

// Writing comes first, as the assembler is waiting; this thread analyses only when there is nothing to write.
static void work_and_write(Job *job, Output *output) {
  for (size_t batch = 0; batch * BATCH < job->program->functions.count; batch++) {
    while (!job->finished[batch])
      if (!do_batch(&job->workers[0])) sched_yield();
    results_write(job->results + batch * BATCH, job->results + batch_end(job, batch), output);
  }
}

static size_t count_workers(const Program *program) {
  size_t wanted = 1 + (program->source->length + program->source->flat.count) / TEXT_FOR_A_THREAD;
  if (wanted == 1 || program->functions.count <= BATCH) return 1;
  size_t available = processors_available();
  if (available > MAX_WORKERS) available = MAX_WORKERS;
  return wanted < available ? wanted : available;
}

// Where a thread cannot start, the others do its share.
static void work_in_parallel(Job *job, Output *output) {
  pthread_t threads[MAX_WORKERS];
  size_t started = 1;
  while (started < job->worker_count && thread_start(&threads[started], work, &job->workers[started]))
    started++;
  if (output) work_and_write(job, output);
  else work(&job->workers[0]);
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

static void prepare(Job *job) {
  const Program *program = job->program;
  const Options *options = job->options;
  job->results = memory_zeroed(program->functions.count * sizeof *job->results);
  job->finished = memory_zeroed((program->functions.count / BATCH + 1) * sizeof *job->finished);
  job->worker_count = count_workers(program);
  for (size_t i = 0; i < job->worker_count; i++)
    job->workers[i] =
        (Worker){.job = job, .analysis = analysis_create(program), .splicer = {.program = program}};
  if (options->layout && options->task != TASK_CHECK_FRAME_POINTERS)
    job->fixed_row = layout_row(options->layout, program->target, &job->workers[0].arena);
}

void job_run(Job *job) {
  prepare(job);
  work_in_parallel(job, NULL);
  follow_departures(job);
}

void job_stream(Job *job, Output *output) {
  prepare(job);
  work_in_parallel(job, output);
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
  free((void *)job->finished);
}
