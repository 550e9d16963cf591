/* A factory put to use: planned for a table or bound to a call, and opened. */
#ifndef HOST_VERIFY_USE_H
#define HOST_VERIFY_USE_H

#include "plan/services.h"
#include "verify/trial.h"

enum { KIT_RECORD_SIZE = 1024 * 1024, KIT_DATA_DEPTH = 100 }; /* the limits that it is given */

typedef struct {
    trial *trial;
    const factory *factory;
    weir_arena *arena; /* the plan's */
    size_t planned_size;
    problem problem;
    services shared;
    service_point services;
    weir_table table;
    weir_plan plan;
    weir_error error; /* for its calls */
    void *context;    /* a function's binding */
} use;

typedef struct {
    void *state;
    weir_task task;
    void *shared;
} instance;

/* With the trial's options, and a table that the caller may add to. */
use *use_start(trial *trial, const factory *factory, const weir_type *row_type);
/* False, with `error` set, if the factory refuses. The use is then over. */
bool use_try_plan(use *self);
/* The same, but a refusal fails the trial. */
use *use_plan(use *self);
/* After a function's `bind`, in place of planning. */
void use_adopt(use *self, void *state);
void use_release(use *self);
/* For one that has no plan to release. */
void use_drop(use *self);

/* Task `index` of `count`, from the start or from `position`. NULL if it refuses that. */
instance *use_open_at(use *self, uint32_t index, uint32_t count, weir_value position);
instance *use_open(use *self);
void use_close(use *self, instance *opened);

/* The error for the next call, emptied. */
weir_error *use_error(use *self);

#endif
