/* A decoder gets input that is cut short or damaged. It may refuse it or make rows of it, no more.
 */
#include "base/hash_set.h"
#include "verify/checks.h"
#include "verify/decoding.h"
#include "verify/encoding.h"
#include "verify/random.h"
#include "verify/tables.h"

#include <weir/util/compare.h>

enum {
    SEED_ROWS = 6,
    MOST_CUTS = 64,
    TRAILER_SIZE = 16,
    CHANGES = 48,
    LONG_RUN = 100000,
    NOISE_SIZE = 24
};

typedef struct {
    weir_value *items;
    size_t count;
} parcel_list;

typedef struct {
    trial *trial;
    decoding *decoding;
    uint64_t digest; /* of the rows since it was cleared */
    size_t tried;
    size_t refused;
} campaign;

static void digest_row(void *context, const weir_value *row, weir_row_kind kind)
{
    campaign *self = context;
    const weir_type *row_type = self->decoding->use->table.row_type;
    self->digest = hash_combine(self->digest + kind, weir_hash(row_type, row_value(row_type, row)));
}

static weir_status read_whole(campaign *self, weir_value parcel)
{
    self->digest = 0;
    weir_status status = decoding_read(self->decoding, parcel);
    decoding_settle(self->decoding);
    return status;
}

/* `count` copies of `byte` take the place of `gone` bytes at `at`. */
typedef struct {
    size_t at;
    size_t gone;
    char byte;
    size_t count;
} change;

static void try_change(campaign *self, weir_value good, change made)
{
    size_t left = weir_size(good) - made.at;
    size_t kept = made.gone < left ? left - made.gone : 0;
    fence damaged = fence_make(made.at + made.count + kept);
    memcpy(damaged.bytes, good.bytes, made.at);
    memset(damaged.bytes + made.at, made.byte, made.count);
    memcpy(damaged.bytes + made.at + made.count, good.bytes + weir_size(good) - kept, kept);
    self->refused += read_whole(self, weir_bytes(damaged.bytes, damaged.size)) != WEIR_OK;
    self->tried++;
    fence_free(&damaged);
}

/* Runs of 0xff make huge lengths. A long run of an opening byte makes deep nesting. */
static change random_change(uint64_t *state, weir_value good, size_t number)
{
    size_t at = (size_t)random_below(state, weir_size(good));
    char bit = (char)(1 << random_below(state, 8));
    size_t few = 1 + (size_t)random_below(state, 9);
    const change choices[] = {
        {at, 1, (char)(good.bytes[at] ^ bit), 1},
        {at, 1, (char)random_below(state, 256), 1},
        {at, few, '\xff', few},
        {at, 0, (char)random_below(state, 256), 1},
        {at, few, 0, 0},
        {at, 1, '9', 4 * few},
        {at, few, '\x7f', few},
        {at, few, 0, few},
    };
    return number == 0 ? (change){at, 0, good.bytes[at], LONG_RUN}
                       : choices[number % WEIR_COUNT_OF(choices)];
}

static void expect_same_rows(campaign *self, weir_value good, weir_status status, uint64_t digest)
{
    if (read_whole(self, good) != status || self->digest != digest) {
        trial_fail(self->trial, "A bad record must leave no trace in the decoder.",
                   "after damaged input, it reads this differently");
    }
}

static void damage_parcel(campaign *self, weir_value good)
{
    weir_status status = read_whole(self, good);
    uint64_t digest = self->digest;
    size_t size = weir_size(good);
    size_t stride = size / MOST_CUTS + 1;
    for (size_t cut = 0; cut < size; cut += stride) {
        try_change(self, good, (change){cut, size});
    }
    for (size_t lost = 1; stride > 1 && lost <= TRAILER_SIZE; lost++) {
        try_change(self, good, (change){size - lost, size});
    }
    for (size_t i = 0; i < CHANGES && size > 0; i++) {
        try_change(self, good, random_change(&self->trial->random, good, i));
        expect_same_rows(self, good, status, digest);
    }
}

static weir_value noise(trial *self)
{
    char *bytes = pool_alloc(self->pool, NOISE_SIZE, 1);
    for (size_t i = 0; i < NOISE_SIZE; i++) {
        bytes[i] = (char)random_below(&self->random, 256);
    }
    return weir_bytes(bytes, NOISE_SIZE);
}

/* What its encoder makes, the manifest's records, and noise, in that order. */
static parcel_list find_input(use *decoder, const factory *encoder)
{
    trial *self = decoder->trial;
    parcel_list found = {0};
    if (encoder) {
        use *writing =
            plan_encoder(self, encoder, decoder->table.row_type, decoder->table.in_container);
        shipment made = encode_random_rows(writing, SEED_ROWS, decoder->table.in_container);
        use_release(writing);
        found = (parcel_list){made.parcels, made.parcel_count};
    }
    for (const char **record = self->hints->records; *record; record++) {
        APPEND(self->pool, found.items, found.count, weir_bytes(*record, strlen(*record)));
    }
    APPEND(self->pool, found.items, found.count, noise(self));
    return found;
}

static void check_records_decode(campaign *self)
{
    for (const char **record = self->trial->hints->records; *record; record++) {
        if (read_whole(self, weir_bytes(*record, strlen(*record))) != WEIR_OK) {
            trial_fail(self->trial, "The \"records\" under \"verify\" must fit its \"columns\".",
                       "it refused: %s", self->decoding->use->error.message);
        }
    }
}

static void try_table(campaign *self, use *decoder, const factory *encoder)
{
    parcel_list input = find_input(decoder, encoder);
    self->decoding = decoding_open(decoder, digest_row, self);
    check_records_decode(self);
    for (size_t i = 0; i < input.count; i++) {
        damage_parcel(self, input.items[i]);
    }
    decoding_close(self->decoding);
    use_release(decoder);
}

/* One that can make input of this shape, or NULL. */
static const factory *find_encoder(trial *self, bool as_stream)
{
    const factory *encoder = trial_factory(self, KIND_ENCODING_FORMAT);
    return encoder && (as_stream || !factory_needs_container(encoder)) ? encoder : NULL;
}

const char *check_damaged_input(trial *self)
{
    const factory *decoder = trial_factory(self, KIND_DECODING_FORMAT);
    const weir_decoding_format *format = decoder->declared.decoding_format;
    campaign all = {self};
    bool has_good_input = self->hints->records[0];
    for (int as_stream = 0; as_stream < 2; as_stream++) {
        if (as_stream ? !format->container : !format->decode) {
            continue;
        }
        const factory *encoder = find_encoder(self, as_stream);
        has_good_input = has_good_input || encoder;
        table_list tables = tables_for(self, decoder, encoder, as_stream);
        for (size_t i = 0; i < tables.count; i++) {
            try_table(&all, use_plan(start_decoder(self, decoder, tables.row_types[i], as_stream)),
                      encoder);
        }
    }
    if (!has_good_input) {
        trial_skip(self, "Give \"columns\" and a few \"records\" under \"verify\" in the manifest.",
                   "it withstood noise, but has no encoder to make records that could be damaged");
    }
    return pool_printf(self->pool, "%zu inputs, of which it refused %zu", all.tried, all.refused);
}

void exercise_decoder(use *decoder)
{
    parcel_list input =
        find_input(decoder, find_encoder(decoder->trial, decoder->table.in_container));
    decoding *reading = decoding_open(decoder, NULL, NULL);
    for (size_t i = 0; i < input.count; i++) {
        (void)decoding_read(reading, input.items[i]);
        (void)decoding_read(reading,
                            weir_bytes(input.items[i].bytes, weir_size(input.items[i]) / 2));
    }
    decoding_close(reading);
}
