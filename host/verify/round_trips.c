/* What a format writes, it must read back. */
#include "base/text.h"
#include "expr/types.h"
#include "verify/checks.h"
#include "verify/decoding.h"
#include "verify/encoding.h"
#include "verify/tables.h"

#include <strings.h>
#include <weir/util/compare.h>

enum { ROWS_PER_TABLE = 60, ADDING_KINDS = WEIR_INSERT | WEIR_UPDATE_AFTER };

static const char loss_rule[] = "Refuse what it cannot carry: a column in its plan, a value as a "
                                "bad record. Check that no value "
                                "points into memory that a later call reuses. If the loss is the "
                                "format's nature, list the type, or "
                                "\"NULL\", as \"lossy\" under \"verify\" in the manifest.";

typedef struct {
    use *decoder;
    const shipment *sent;
    size_t received;
} comparison;

/* "TIME" covers every precision, and "TIME(3)" only that. */
static bool is_lossy(const trial *trial, const char *name)
{
    for (const char **listed = trial->hints->lossy; *listed; listed++) {
        size_t size = strlen(*listed);
        if (strncasecmp(*listed, name, size) == 0 && strchr("(<", name[size])) {
            return true;
        }
    }
    return false;
}

/* What a format without NULL, or without empty values, may mix up. */
static bool is_blank(const weir_type *type, weir_value value)
{
    if (weir_is_null(value) || (value.integer == 0 && value.size == 0)) {
        return true;
    }
    for (size_t i = 0; i < type->field_count; i++) {
        if (!is_blank(type->field_types[i], value.items[i])) {
            return false;
        }
    }
    return type->id == WEIR_TYPE_ROW ||
           (value.size == 0 &&
            (type_is_container(type) || weir_type_is_string(type) || weir_type_is_binary(type)));
}

static bool came_back(const trial *trial, const weir_type *type, weir_value sent, weir_value got);

static bool items_came_back(const trial *trial, const weir_type *type, weir_value sent,
                            weir_value got)
{
    bool is_same = sent.size == got.size;
    for (size_t i = 0; is_same && i < weir_size(sent); i++) {
        if (weir_type_is_map(type)) {
            const weir_value *found = weir_map_find(type->key, got, sent.items[2 * i]);
            is_same = found && came_back(trial, type->element, sent.items[2 * i + 1], *found);
        } else {
            is_same = came_back(trial, type_part(type, i), sent.items[i], got.items[i]);
        }
    }
    return is_same;
}

static bool came_back(const trial *trial, const weir_type *type, weir_value sent, weir_value got)
{
    if (weir_compare(type, sent, got) == 0 || is_lossy(trial, type_label(type).text)) {
        return true;
    }
    if (weir_is_null(sent) || weir_is_null(got)) {
        return is_lossy(trial, "NULL") && is_blank(type, sent) && is_blank(type, got);
    }
    return type_is_container(type) && items_came_back(trial, type, sent, got);
}

static void compare_row(void *context, const weir_value *row, weir_row_kind kind)
{
    comparison *self = context;
    trial *trial = self->decoder->trial;
    const weir_table *table = &self->decoder->table;
    if (self->received == self->sent->row_count) {
        trial_fail(trial, loss_rule, "more rows came back than the %zu written", self->received);
    }
    sent_row sent = self->sent->rows[self->received++];
    for (size_t i = 0; i < table->row_type->field_count; i++) {
        const weir_type *type = table->row_type->field_types[i];
        if (weir_field_usage(table->used, i) && !came_back(trial, type, sent.values[i], row[i])) {
            trial_doing(trial, "reading back row %zu of %s", self->received,
                        weir_type_name(table->row_type).text);
            trial_fail(trial, loss_rule, "the %s %s came back as %s", type_label(type).text,
                       value_text(trial->pool, type, sent.values[i]),
                       value_text(trial->pool, type, row[i]));
        }
    }
    /* Change formats may write an update as a delete and an insert. */
    if (!(sent.kind & ADDING_KINDS) != !(kind & ADDING_KINDS)) {
        trial_fail(trial, "Its plan's row_kinds should hold only what it can tell apart.",
                   "a row of kind %s came back as %s", weir_row_kind_text(sent.kind),
                   weir_row_kind_text(kind));
    }
}

static void expect_read(use *decoder, weir_status status)
{
    if (status != WEIR_OK) {
        trial_fail(decoder->trial, loss_rule, "it cannot read what it wrote: %s",
                   decoder->error.message);
    }
}

/* Two tasks take turns, so rows that point at what a later call reuses are caught. */
static void read_back(use *decoder, const shipment *sent)
{
    comparison progress[] = {{decoder, sent}, {decoder, sent}};
    decoding *first = decoding_open(decoder, compare_row, &progress[0]);
    decoding *second = decoding_open(decoder, compare_row, &progress[1]);
    const weir_container_reader *container = decoder->factory->declared.decoding_format->container;
    bool resumes = decoder->table.in_container && container->save;
    for (size_t i = 0; i < sent->parcel_count; i++) {
        expect_read(decoder, decoding_read(first, sent->parcels[i]));
        expect_read(decoder, resumes ? decoding_read_in_two(second, sent->parcels[i],
                                                            sent->row_count / 3 + 2)
                                     : decoding_read(second, sent->parcels[i]));
    }
    trial_doing(decoder->trial, "looking at a batch of %s, whose values must last until now",
                weir_type_name(decoder->table.row_type).text);
    decoding_close(first);
    decoding_close(second);
    for (size_t i = 0; i < WEIR_COUNT_OF(progress); i++) {
        if (progress[i].received != sent->row_count) {
            trial_doing(decoder->trial, "reading back %s%s",
                        weir_type_name(decoder->table.row_type).text,
                        i > 0 && resumes ? ", resumed from its position" : "");
            trial_fail(decoder->trial, loss_rule, "of %zu rows, %zu came back", sent->row_count,
                       progress[i].received);
        }
    }
    use_release(decoder);
}

static const weir_usage *every_other_column(weir_arena *pool, const weir_table *table)
{
    const weir_usage **fields = pool_alloc(pool, table->row_type->field_count, sizeof *fields);
    for (size_t i = 1; i < table->row_type->field_count; i += 2) {
        fields[i] = table->used;
    }
    weir_usage *some = pool_alloc(pool, 1, sizeof *some);
    *some = (weir_usage){sizeof *some, fields};
    return some;
}

/* Gives how many rows the format took. */
static size_t try_table(trial *self, const factory *encoder, const factory *decoder,
                        const weir_type *row_type, bool as_stream)
{
    use *writing = plan_encoder(self, encoder, row_type, as_stream);
    shipment sent = encode_random_rows(writing, ROWS_PER_TABLE, as_stream);
    use_release(writing);
    if (decoder) {
        read_back(use_plan(start_decoder(self, decoder, row_type, as_stream)), &sent);
    }
    if (decoder && row_type->field_count > 1) {
        use *narrow = start_decoder(self, decoder, row_type, as_stream);
        narrow->table.used = every_other_column(self->pool, &narrow->table);
        read_back(use_plan(narrow), &sent);
    }
    return sent.row_count;
}

const char *check_round_trips(trial *self)
{
    const factory *encoder = trial_factory(self, KIND_ENCODING_FORMAT);
    const factory *decoder = trial_factory(self, KIND_DECODING_FORMAT);
    const weir_encoding_format *writes = encoder->declared.encoding_format;
    const weir_decoding_format *reads = decoder ? decoder->declared.decoding_format : NULL;
    size_t table_count = 0, row_counts[2] = {0}; /* only written, and read back */
    for (int as_stream = 0; as_stream < 2; as_stream++) {
        bool is_read = reads && (as_stream ? reads->container != NULL : reads->decode != NULL);
        if (as_stream ? !writes->container && !is_read : !writes->encode) {
            continue;
        }
        table_list tables = tables_for(self, encoder, is_read ? decoder : NULL, as_stream);
        for (size_t i = 0; i < tables.count; i++, table_count++) {
            row_counts[is_read] +=
                try_table(self, encoder, is_read ? decoder : NULL, tables.row_types[i], as_stream);
        }
    }
    const char *rest =
        row_counts[0]
            ? pool_printf(self->pool, ", %zu only written for want of a decoder", row_counts[0])
            : "";
    return pool_printf(self->pool, "%zu rows read back%s, in %zu table%s", row_counts[1], rest,
                       table_count, plural(table_count));
}
