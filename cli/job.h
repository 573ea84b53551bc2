// Takes a parsed program through the analysis, and gathers what each function comes to.
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include "cli/options.h"
#include "emit/edit.h"
#include "emit/output.h"
#include "frame/analysis.h"

typedef enum {
  STATUS_DATA,
  STATUS_EXACT,
  STATUS_PARTIAL,
  STATUS_DECLINED,
  STATUS_DECLARED,
  STATUS_KEPT,
  STATUS_SKIPPED
} Status;

// One thread's tools.
typedef struct {
  struct Job *job;
  Analysis *analysis;
  Splicer splicer;
  Arena arena; // holds its results
} Worker;

// A departure, as its receiver knows it. It lapses when its function is done again.
typedef struct {
  const Arrival *arrival;
  uint32_t source;
  uint8_t revisits;
} Notice;

typedef VECTOR(Notice) Notices;

typedef struct {
  const char *texts; // of its edits, its warnings and its explanation
  const Edit *edits;
  const Warning *warnings;
  uint32_t edit_count, warning_count;
  uint32_t explanation_length; // it opens `texts`
  uint8_t status, decline;
  uint8_t revisits;
  bool queued;
  uint32_t instruction_count, declined_count;
  const Arrival *departures;
  Notices notices;
} Result;

enum { MAX_WORKERS = 4 };

typedef struct Job {
  const Options *options;
  const Program *program;
  const Writer *writer;
  const Row *fixed_row;
  Result *results; // by function
  Worker workers[MAX_WORKERS];
  size_t worker_count;
  _Atomic size_t next_batch;
  _Atomic bool *finished; // by batch
} Job;

// `options`, `program` and `writer` must be set, and the rest zero.
void job_run(Job *job);

// The same, but writes each function's edits as soon as those before it are written. What one function brings
// to another is then not followed. The functions must be in the order of the text, and in no expansion.
void job_stream(Job *job, Output *output);

void job_free(Job *job);

// results.c: edits that are in the text's order can be written as they are; others must be collected and
// sorted.
bool job_is_in_text_order(const Job *job, bool *has_edits);
void results_write(const Result *first, const Result *end, Output *output);
void job_diagnose(const Job *job, Diagnostics *diagnostics);
void job_collect_changes(const Job *job, Changes *changes);

// function.c: does the task for a function and its parts.
void function_process(Worker *worker, const Function *function, const Arrival *arrivals);

// inject.c
void inject_procedure(Worker *worker, const Procedure *procedure, bool is_left_alone);
bool inject_keeps_all(const Options *options, const Function *function);
bool inject_lacks_labels(const Options *options, const Function *function);

// decline.c
void decline_warn(Splicer *splicer, const Procedure *procedure);
const char *decline_name(Decline decline);
const char *decline_text(Decline decline);

// explain.c
void explain_procedure(Buffer *text, const Procedure *procedure, const char *remark);
void explain_write(const Job *job, FILE *stream);

// report.c
void report_write(const Job *job, FILE *stream);
void depfile_write(const Job *job, FILE *stream);

#endif
