/* Work for a thread: modules and pipelines, created, checked and destroyed. */
#ifndef TESTS_LAYER_JOB_H
#define TESTS_LAYER_JOB_H

#include "tests/layer/fixture.h"

#include <pthread.h>

typedef struct job {
    const fixture *mock;
    cli_module original, expected; /* the expected stage when SpecId 1 is 5 */
    unsigned count, first_value;
    bool right;
} job;

/* One round. `passes` are those of the instance that will do it. */
job job_for(const fixture *mock, cli_module original, const char *passes);

/* Each round makes a module and a pipeline of it, then one with chained code and a new value. */
void *create_and_destroy(void *argument);

/* The same on ten instances of its own, one after another. */
void *open_work_and_close(void *argument);

/* WHITTLE_TEST_LAYER_ROUNDS, if that is set. */
unsigned chosen_rounds(unsigned usual);

/* With a stack of 128 KB. */
pthread_t start_thread(void *(*function)(void *), void *argument);

#endif
