// The passes from text to results, with no files involved.
#ifndef CLI_FILTER_H
#define CLI_FILTER_H

#include "cli/job.h"

typedef struct {
  Source source;
  Diagnostics diagnostics;
  Program program;
  Job job;
  bool names_source; // whether the output may open with a line marker
  bool streams;      // the job runs as the output is written
} Filter;

// The source's name and text, and the diagnostics' stream, must be set. False on errors in the input.
bool filter_run(Filter *filter, const Options *options);

// A FileWriter for the assembly.
void filter_write(void *filter, FILE *stream);

void filter_free(Filter *filter);

#endif
