#include "stride.h"

size_t stride_next(const stride *self, size_t rows_left)
{
    size_t wanted = self->suspects > 0 ? (self->suspects + 1) / 2 : self->length;
    return wanted < rows_left ? wanted : rows_left;
}

void stride_note_written(stride *self, size_t count)
{
    if (self->suspects > 0) {
        self->suspects -= count;
    } else {
        self->length = count < self->most - self->length ? self->length + count : self->most;
    }
}

bool stride_note_refused(stride *self, size_t count)
{
    self->length = 1;
    self->suspects = count > 1 ? count : 0;
    return count <= 1;
}
