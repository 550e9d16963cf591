#include "plan.h"

#include <weir/private/json.h>

typedef struct {
    json_plan *plan;
    weir_arena *arena;
    weir_error *error;
} planner;

static const weir_usage whole_value = {.struct_size = sizeof(weir_usage)};

static weir_status plan_node(planner *planning, json_node *node, const weir_usage *used);

/* Paid for each key that the table lacks, so cheaper than weir_hash(). Input cannot crowd the
 * hash table, which holds only the table's own names. */
static size_t hash_name(const char *name, size_t size)
{
    const uint64_t multiplier = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = size;
    for (; size > WEIR_JSON_WORD_SIZE; name += WEIR_JSON_WORD_SIZE, size -= WEIR_JSON_WORD_SIZE) {
        hash = (hash ^ weir_json_load_word(name)) * multiplier;
    }
    hash ^= size > 0 ? weir_json_gather_word(name, size) : 0;
    return (size_t)((hash ^ hash >> 29) * multiplier >> 32);
}

/* The place in the row's hash table that has this name, or else is free for it. */
static size_t place_of(const json_node *row, weir_value name)
{
    size_t place = hash_name(name.bytes, weir_size(name)) & row->by_name_mask;
    for (; row->by_name[place]; place = (place + 1) & row->by_name_mask) {
        weir_value taken = row->by_name[place]->name;
        if (taken.size == name.size && memcmp(taken.bytes, name.bytes, weir_size(name)) == 0) {
            break;
        }
    }
    return place;
}

const json_field *json_find_field(const json_node *row, weir_value name)
{
    return row->by_name[place_of(row, name)];
}

static bool encode_key(json_field *field, weir_arena *arena)
{
    weir_buffer text = weir_buffer_make();
    weir_json_append_string(&text, field->name, WEIR_JSON_BELOW_FOUR_BYTE_CHARACTERS, false);
    weir_append_byte(&text, ':');
    size_t blocks = text.size / JSON_KEY_BLOCK + 1;
    char *key = text.failed ? NULL : weir_alloc_zeroed(arena, blocks, JSON_KEY_BLOCK);
    if (key) {
        field->key = memcpy(key, text.data, text.size);
        field->key_size = text.size;
        memset(field->key_mask, 0xff, blocks > 1 ? JSON_KEY_BLOCK : text.size);
    }
    weir_buffer_free(&text);
    return key != NULL;
}

static weir_status plan_field(planner *planning, json_node *row, json_field *field,
                              const weir_usage *used)
{
    const char *name = row->type->field_names[field->index];
    field->name = weir_bytes(name, strlen(name));
    field->slot = planning->plan->slot_count++;
    field->node =
        (json_node){.type = row->type->field_types[field->index], .depth = row->depth + 1};
    if (!encode_key(field, planning->arena)) {
        return weir_out_of_memory(planning->error);
    }
    row->by_name[place_of(row, field->name)] = field;

    weir_status status = plan_node(planning, &field->node, used);
    if (status != WEIR_OK) {
        weir_error_in_field(planning->error, name);
    }
    if (!used) {
        field->node.kind = JSON_UNUSED;
    }
    return status;
}

static weir_status plan_row(planner *planning, json_node *row, const weir_usage *used)
{
    size_t count = row->type->field_count;
    size_t places = 1; /* mostly free, so that an unknown key is dismissed at once */
    while (places < 16 * count) {
        places *= 2;
    }
    json_field *fields = weir_alloc_zeroed(planning->arena, count, sizeof *fields);
    row->kind = JSON_ROW;
    row->fields = fields;
    row->by_name = weir_alloc_zeroed(planning->arena, places, sizeof *row->by_name);
    row->by_name_mask = places - 1;
    row->slot = planning->plan->slot_count;
    planning->plan->slot_count += 1 + JSON_SPARE_SLOTS;
    if (!fields || !row->by_name) {
        return weir_out_of_memory(planning->error);
    }
    weir_status status = WEIR_OK;
    for (size_t i = 0; i < count && status == WEIR_OK; i++) {
        fields[i].index = i;
        status = plan_field(planning, row, &fields[i], weir_field_usage(used, i));
    }
    return status;
}

static weir_status plan_collection(planner *planning, json_node *node, const weir_usage *used)
{
    const weir_type *type = node->type;
    if (weir_type_is_map(type) && !weir_type_is_string(type->key)) {
        weir_error_set(planning->error, "JSON cannot hold a %s, since its keys are strings",
                       weir_type_name(type).text);
        weir_error_hint(planning->error, "Declare the keys as STRING.");
        return WEIR_FATAL;
    }
    json_node *element = weir_alloc(planning->arena, sizeof *element);
    if (!element) {
        return weir_out_of_memory(planning->error);
    }
    *element = (json_node){.type = type->element, .depth = node->depth + 1};
    node->kind = weir_type_is_map(type) ? JSON_MAP : JSON_ARRAY;
    node->element = element;
    /* Only an envelope says which fields of its list's rows are used; a job uses all of them. */
    return plan_node(planning, element, used ? used : &whole_value);
}

/* Completes a node that has its type and depth. */
static weir_status plan_node(planner *planning, json_node *node, const weir_usage *used)
{
    const weir_type *type = node->type;
    if (type->id == WEIR_TYPE_ROW) {
        return plan_row(planning, node, used);
    }
    if (type->id == WEIR_TYPE_ARRAY || weir_type_is_map(type)) {
        return plan_collection(planning, node, used);
    }
    if (weir_type_is_integer(type) || type->id == WEIR_TYPE_INTERVAL_MONTHS ||
        type->id == WEIR_TYPE_INTERVAL_MILLIS) {
        node->kind = JSON_INTEGER;
        node->max = type->id == WEIR_TYPE_INTERVAL_MONTHS ? INT32_MAX : weir_type_max(type);
    } else if (type->id == WEIR_TYPE_DOUBLE || type->id == WEIR_TYPE_BOOLEAN) {
        node->kind = type->id == WEIR_TYPE_DOUBLE ? JSON_DOUBLE : JSON_BOOLEAN;
    } else {
        node->kind = weir_type_is_string(type) ? JSON_STRING : JSON_OTHER_SCALAR;
    }
    return WEIR_OK;
}

weir_status json_plan_make(json_plan *plan, const weir_type *row_type, const weir_usage *used,
                           weir_arena *arena, weir_error *error)
{
    *plan = (json_plan){.root = {.type = row_type}};
    planner planning = {plan, arena, error};
    return plan_row(&planning, &plan->root, used);
}
