/* Two stages, gzip and then text. Each looks at its first bytes, and if it has nothing to do it
 * lets later reads go straight through. */
#include "base/unwrap.h"

#include "base/text.h"

#include <limits.h>
#include <stdlib.h>
#include <weir/util/utf8.h>

#define ZLIB_CONST
#include <weir/util/clock.h>
#include <zlib.h>

enum { HELD_SIZE = 32 * 1024, GZIP_ONLY = 16 };

typedef enum { UNDECIDED, PLAIN, GZIP, UTF16_LITTLE, UTF16_BIG } wrapping;

typedef struct {
    const char *bytes;
    size_t size;
    wrapping means;
    bool is_dropped;
} mark;

typedef struct stage {
    struct stage *below; /* NULL above the source */
    const mark *marks;
    wrapping mode;
    bool input_ended;
    size_t start; /* of what is held and not yet used */
    size_t end;
    char held[HELD_SIZE];
} stage;

struct unwrapper {
    const weir_source *source;
    void *instance;
    stage compression;
    stage text;
    z_stream inflater;
    bool has_inflater;
    bool inside_member;
};

/* What a read is given and gives. */
typedef struct {
    char *into;
    size_t capacity;
    size_t *size;
    weir_deadline deadline;
    weir_error *error;
} request;

static const mark gzip_marks[] = {{"\x1f\x8b\x08", 3, GZIP, false}, {0}};
static const mark text_marks[] = {{"\xef\xbb\xbf", 3, PLAIN, true},
                                  {"\xff\xfe", 2, UTF16_LITTLE, true},
                                  {"\xfe\xff", 2, UTF16_BIG, true},
                                  {0}};

static weir_status read_stage(unwrapper *self, stage *at, request asked);

static weir_status read_below(unwrapper *self, stage *at, request asked)
{
    if (at->input_ended) {
        return WEIR_END;
    }
    weir_status status = at->below ? read_stage(self, at->below, asked)
                                   : self->source->read(self->instance, asked.into, asked.capacity,
                                                        asked.size, asked.deadline, asked.error);
    at->input_ended = status == WEIR_END;
    return status;
}

static weir_status hold_more(unwrapper *self, stage *at, request asked)
{
    at->end -= at->start;
    memmove(at->held, at->held + at->start, at->end);
    at->start = 0;
    size_t size = 0;
    weir_status status = read_below(
        self, at,
        (request){at->held + at->end, HELD_SIZE - at->end, &size, asked.deadline, asked.error});
    at->end += status == WEIR_OK ? size : 0;
    return status;
}

/* Waits for more only while the bytes so far could still become a mark. */
static void decide(stage *at)
{
    at->mode = PLAIN;
    for (const mark *known = at->marks; known->bytes; known++) {
        bool is_whole = at->end >= known->size;
        if (memcmp(at->held, known->bytes, is_whole ? known->size : at->end) != 0) {
            continue;
        }
        if (is_whole) {
            at->mode = known->means;
            at->start = known->is_dropped ? known->size : 0;
            return;
        }
        at->mode = at->input_ended ? PLAIN : UNDECIDED;
    }
}

static weir_status pass_through(unwrapper *self, stage *at, request asked)
{
    if (at->start == at->end) {
        return read_below(self, at, asked);
    }
    *asked.size = at->end - at->start < asked.capacity ? at->end - at->start : asked.capacity;
    memcpy(asked.into, at->held + at->start, *asked.size);
    at->start += *asked.size;
    return WEIR_OK;
}

/* Leaves `*size` at 0 if it needs more input. A file may hold several members, one after another.
 */
static weir_status inflate_held(unwrapper *self, stage *at, request asked)
{
    z_stream *inflater = &self->inflater;
    if (!self->has_inflater && inflateInit2(inflater, MAX_WBITS + GZIP_ONLY) != Z_OK) {
        return weir_out_of_memory(asked.error);
    }
    self->has_inflater = true;
    while (*asked.size == 0 && (self->inside_member || at->start < at->end)) {
        if (!self->inside_member && at->held[at->start] == '\0') {
            at->start++; /* padding, as on a tape */
            continue;
        }
        if (!self->inside_member) {
            (void)inflateReset(inflater);
        }
        inflater->next_in = (const Bytef *)at->held + at->start;
        inflater->avail_in = (uInt)(at->end - at->start);
        inflater->next_out = (Bytef *)asked.into;
        inflater->avail_out = asked.capacity < UINT_MAX ? (uInt)asked.capacity : UINT_MAX;
        int result = inflate(inflater, Z_NO_FLUSH);
        at->start = at->end - inflater->avail_in;
        *asked.size = (size_t)((char *)inflater->next_out - asked.into);
        self->inside_member = result != Z_STREAM_END;
        if (result == Z_BUF_ERROR || *asked.size > 0) {
            break; /* an error shows again at the next call, after the bytes before it */
        }
        if (result != Z_OK && result != Z_STREAM_END) {
            return WEIR_FAIL(asked.error, WEIR_BAD_RECORD, "its gzip data is damaged: %s",
                             inflater->msg ? inflater->msg : zError(result));
        }
    }
    return WEIR_OK;
}

static uint32_t utf16_unit(const stage *at, size_t offset)
{
    const unsigned char *bytes = (const unsigned char *)at->held + at->start + offset;
    return at->mode == UTF16_BIG ? (uint32_t)bytes[0] << 8 | bytes[1]
                                 : (uint32_t)bytes[1] << 8 | bytes[0];
}

static weir_status convert_held(stage *at, request asked)
{
    while (at->end - at->start >= 2 && asked.capacity - *asked.size >= 4) {
        uint32_t code_point = utf16_unit(at, 0);
        bool is_pair = code_point >= 0xd800 && code_point < 0xe000;
        if (is_pair && at->end - at->start < 4) {
            break;
        }
        uint32_t low = is_pair ? utf16_unit(at, 2) : 0;
        if (is_pair && (code_point >= 0xdc00 || low < 0xdc00 || low >= 0xe000)) {
            return *asked.size > 0
                       ? WEIR_OK
                       : WEIR_FAIL(asked.error, WEIR_BAD_RECORD, "its UTF-16 is damaged");
        }
        code_point =
            is_pair ? 0x10000 + (code_point - 0xd800) * 0x400 + (low - 0xdc00) : code_point;
        *asked.size += weir_utf8_encode(asked.into + *asked.size, code_point);
        at->start += is_pair ? 4 : 2;
    }
    return WEIR_OK;
}

static weir_status transform(unwrapper *self, stage *at, request asked)
{
    for (;;) {
        *asked.size = 0;
        weir_status status =
            at->mode == GZIP ? inflate_held(self, at, asked) : convert_held(at, asked);
        if (status != WEIR_OK || *asked.size > 0) {
            return status;
        }
        status = hold_more(self, at, asked);
        if (status == WEIR_END && (at->mode == GZIP ? self->inside_member : at->start < at->end)) {
            return WEIR_FAIL(asked.error, WEIR_BAD_RECORD, "its %s data is truncated",
                             at->mode == GZIP ? "gzip" : "UTF-16");
        }
        if (status != WEIR_OK) {
            return status;
        }
    }
}

static weir_status read_stage(unwrapper *self, stage *at, request asked)
{
    while (at->mode == UNDECIDED) {
        weir_status status = hold_more(self, at, asked);
        if (status != WEIR_OK && status != WEIR_END) {
            return status;
        }
        decide(at);
    }
    return at->mode == PLAIN ? pass_through(self, at, asked) : transform(self, at, asked);
}

unwrapper *unwrapper_create(const weir_source *source, void *instance)
{
    unwrapper *self = calloc(1, sizeof *self);
    if (self) {
        self->source = source;
        self->instance = instance;
        self->compression.marks = gzip_marks;
        self->text.marks = text_marks;
        self->text.below = &self->compression;
    }
    return self;
}

void unwrapper_destroy(unwrapper *self)
{
    if (self && self->has_inflater) {
        (void)inflateEnd(&self->inflater);
    }
    free(self);
}

static void restart(stage *at, bool may_be_wrapped)
{
    at->mode = may_be_wrapped ? UNDECIDED : PLAIN;
    at->input_ended = false;
    at->start = at->end = 0;
}

void unwrapper_start(unwrapper *self, const char *name, bool is_text)
{
    restart(&self->compression, is_text || text_ends(name, ".gz"));
    restart(&self->text, is_text);
    self->inside_member = false;
}

weir_status unwrapper_read(unwrapper *self, char *into, size_t capacity, size_t *size,
                           weir_deadline deadline, weir_error *error)
{
    return read_stage(self, &self->text, (request){into, capacity, size, deadline, error});
}

weir_status unwrapper_read_head(unwrapper *self, size_t limit, weir_buffer *head,
                                weir_deadline deadline, weir_error *error)
{
    weir_status status = WEIR_OK;
    while ((status == WEIR_OK || (status == WEIR_AGAIN && weir_now() < deadline)) &&
           head->size < limit) {
        size_t size = 0;
        status = unwrapper_read(self, must(weir_reserve(head, HELD_SIZE)), HELD_SIZE, &size,
                                deadline, error);
        head->size += status == WEIR_OK ? size : 0;
    }
    return status;
}
