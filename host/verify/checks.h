/* The checks. verify.c says which kinds of factory each is for. */
#ifndef HOST_VERIFY_CHECKS_H
#define HOST_VERIFY_CHECKS_H

#include "verify/use.h"

check check_manifest;
check check_declarations;
check check_life_cycle;
check check_round_trips;
check check_damaged_input;
check check_reading;
check check_resuming;
check check_writing;
check check_publishing;
check check_transactions;
check check_calls;

/* For the life cycle: a little of its kind's work, with an instance of its own. */
void exercise_decoder(use *decoder);
void exercise_encoder(use *encoder);
void exercise_function(use *function);

/* A source of stored data gets some from its own sink, if it has one. */
void stock_source(const use *source);

/* The first signature that it binds. */
use *bind_any_call(trial *trial, const factory *function);

#endif
