/* Looks closely at the values that a plugin makes. */
#ifndef HOST_VERIFY_VALUES_H
#define HOST_VERIFY_VALUES_H

#include "runtime/rows.h"
#include "verify/fence.h"
#include "verify/trial.h"

/* Fails the trial unless the value is one of its type, as <weir/value.h> lays it out. */
void value_check(trial *self, const weir_type *type, weir_value value);

/* As SQL would spell it, for a report. It is cut short, and lasts as the pool does. */
const char *value_text(weir_arena *pool, const weir_type *type, weir_value value);

/* Where a plugin adds its rows. Its arena is ample for any input of the kit's, but not for a length
 * that was read from damaged input. */
typedef struct {
    collector collector;
    const weir_type *row_type;
    unsigned row_kinds;
    fence memory;
    weir_arena arena;
} tray;

void tray_init(tray *self, const weir_type *row_type, unsigned row_kinds);
/* Checks every row and its kind. */
void tray_check(tray *self, trial *trial);
/* Drops the rows, and overwrites their memory. */
void tray_clear(tray *self);
void tray_free(tray *self);

/* As a plugin does that fills a tray. */
bool ran_out_of_memory(weir_status status, const weir_error *error);

static inline weir_value row_value(const weir_type *row_type, const weir_value *row)
{
    return weir_items(row, row_type->field_count);
}

#endif
