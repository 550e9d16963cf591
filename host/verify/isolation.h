/* Runs a trial in a process and an empty folder of its own, so that a crash or a hang is a finding
 * like any other. */
#ifndef HOST_VERIFY_ISOLATION_H
#define HOST_VERIFY_ISOLATION_H

#include "verify/trial.h"

verdict trial_run(trial self, check *run);

/* The bytes in all files of the trial's folder. */
uint64_t trial_folder_size(trial *self);

#endif
