/* JSON without types: scanning it, and escaping and unescaping its strings. */
#ifndef WEIR_PRIVATE_JSON_H
#define WEIR_PRIVATE_JSON_H

#include <weir/memory.h>

WEIR_BEGIN_DECLS

/* Eight bytes at a time, in an ordinary integer. The first byte is the lowest. */

enum { WEIR_JSON_WORD_SIZE = sizeof(uint64_t) };

static inline uint64_t weir_json_in_each_byte(unsigned byte)
{
    return UINT64_C(0x0101010101010101) * byte;
}

static inline uint64_t weir_json_load_word(const char *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? word : __builtin_bswap64(word);
}

/* A word that has each of 1 to 8 bytes at least once, in no useful order, and no others. */
static inline uint64_t weir_json_gather_word(const char *at, size_t size)
{
    if (size >= sizeof(uint32_t)) {
        uint32_t halves[2];
        memcpy(&halves[0], at, sizeof *halves);
        memcpy(&halves[1], at + size - sizeof *halves, sizeof *halves);
        return (uint64_t)halves[1] << 32 | halves[0];
    }
    const unsigned char *bytes = (const unsigned char *)at;
    return weir_json_in_each_byte(bytes[0]) << 16 | (uint64_t)bytes[size / 2] << 8 |
           bytes[size - 1];
}

/* Which byte is the first with a bit set. There must be one. */
static inline unsigned weir_json_first_marked(uint64_t marks)
{
    return (unsigned)__builtin_ctzll(marks) / 8;
}

/* How many decimal digits the word starts with. */
static inline unsigned weir_json_count_digits(uint64_t word)
{
    uint64_t values = word ^ weir_json_in_each_byte('0');
    uint64_t others =
        (values | (values + weir_json_in_each_byte(0x80 - 10))) & weir_json_in_each_byte(0x80);
    return others ? weir_json_first_marked(others) : (unsigned)WEIR_JSON_WORD_SIZE;
}

/* Where the plain text of a string ends: the inner loop of both reading and writing. */

/* Plain text ends at a quote, a backslash, a control character, or a byte from one of these up. */
typedef enum weir_json_ceiling {
    WEIR_JSON_BELOW_NON_ASCII = 0x80,
    WEIR_JSON_BELOW_FOUR_BYTE_CHARACTERS = 0xf0,
    WEIR_JSON_BELOW_NON_UTF8 = 0xf8,
} weir_json_ceiling;

enum { WEIR_JSON_VECTOR_SIZE = 32 };

const char *weir_json_plain_end_portable(const char *at, const char *end,
                                         weir_json_ceiling ceiling);
/* For at least WEIR_JSON_VECTOR_SIZE bytes. */
const char *weir_json_plain_end_avx2(const char *at, const char *end, weir_json_ceiling ceiling);

/* The first byte that is not plain, or `end`. Reads nothing outside the two. */
static inline const char *weir_json_plain_end(const char *at, const char *end,
                                              weir_json_ceiling ceiling, bool use_avx2)
{
    return use_avx2 && end - at >= WEIR_JSON_VECTOR_SIZE
               ? weir_json_plain_end_avx2(at, end, ceiling)
               : weir_json_plain_end_portable(at, end, ceiling);
}

/*
 * Appends valid UTF-8 in quotes. With WEIR_JSON_BELOW_FOUR_BYTE_CHARACTERS those become escaped
 * surrogate pairs, as in Flink's records; with WEIR_JSON_BELOW_NON_UTF8 they stay, as in its
 * strings.
 */
void weir_json_append_string(weir_buffer *out, weir_value text, weir_json_ceiling ceiling,
                             bool use_avx2);

/*
 * The grammar (RFC 8259). Each function takes the position where something starts and returns the
 * one after it, or NULL with the fault noted in the scanner.
 */

typedef enum weir_json_fault {
    WEIR_JSON_NO_MEMORY,
    WEIR_JSON_MISMATCH, /* sound JSON that does not fit its type */
    /* The rest is damage, after which the end of the value is unknown. */
    WEIR_JSON_TOO_DEEP,
    WEIR_JSON_WANTS_RECORD,
    WEIR_JSON_WANTS_VALUE,
    WEIR_JSON_WANTS_KEY,
    WEIR_JSON_WANTS_COLON,
    WEIR_JSON_WANTS_OBJECT_END,
    WEIR_JSON_WANTS_ARRAY_END,
    WEIR_JSON_WANTS_DIGIT,
    /* These lie inside a string. */
    WEIR_JSON_WANTS_QUOTE,
    WEIR_JSON_CONTROL_CHARACTER,
    WEIR_JSON_BAD_ESCAPE,
    WEIR_JSON_LONE_SURROGATE,
    WEIR_JSON_BAD_UTF8,
} weir_json_fault;

/* For a message: what should have stood at a fault past WEIR_JSON_TOO_DEEP, such as "a digit". */
const char *weir_json_expected(weir_json_fault fault);

typedef struct weir_json_scanner {
    const char *end; /* of the input */
    bool use_avx2;
    bool takes_lone_surrogates; /* half of an escaped pair is no fault */
    size_t max_depth;
    weir_buffer closers; /* the bracket that each open container of a skipped value awaits */
    weir_json_fault fault;
    const char *fault_at;
} weir_json_scanner;

static inline const char *weir_json_fail(weir_json_scanner *scanner, weir_json_fault fault,
                                         const char *at)
{
    scanner->fault = fault;
    scanner->fault_at = at;
    return NULL;
}

/* At the end of the input this gives NUL, which no rule of the grammar accepts. */
static inline char weir_json_peek(const weir_json_scanner *scanner, const char *at)
{
    if (at < scanner->end) {
        return *at;
    }
    return '\0';
}

static inline bool weir_json_is_space(char byte)
{
    return (unsigned char)byte <= ' ' &&
           (byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t');
}

static inline bool weir_json_is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static inline const char *weir_json_skip_space(const weir_json_scanner *scanner, const char *at)
{
    while (at < scanner->end && weir_json_is_space(*at)) {
        at++;
    }
    return at;
}

/* Passes a colon and the space around it. */
static inline const char *weir_json_skip_colon(weir_json_scanner *scanner, const char *at)
{
    at = weir_json_skip_space(scanner, at);
    if (weir_json_peek(scanner, at) != ':') {
        return weir_json_fail(scanner, WEIR_JSON_WANTS_COLON, at);
    }
    return weir_json_skip_space(scanner, at + 1);
}

/* The part of weir_json_scan_string() for escapes and text that is not ASCII. */
const char *weir_json_scan_string_rest(weir_json_scanner *scanner, const char *at,
                                       bool *has_escapes);

/* From the opening quote. Sets `*has_escapes` if there are any, and else leaves it alone. */
static inline const char *weir_json_scan_string(weir_json_scanner *scanner, const char *at,
                                                bool *has_escapes)
{
    at = weir_json_plain_end(at + 1, scanner->end, WEIR_JSON_BELOW_NON_ASCII, scanner->use_avx2);
    return weir_json_peek(scanner, at) == '"'
               ? at + 1
               : weir_json_scan_string_rest(scanner, at, has_escapes);
}

/* Decodes what stands between the quotes of a scanned string into `out`, which needs as much room.
 * Half of a surrogate pair becomes '?', as in Java. Returns the size. */
size_t weir_json_unescape(char *out, const char *text, size_t size);

const char *weir_json_scan_number(weir_json_scanner *scanner, const char *at);

/* Passes any value that lies inside `depth` containers, and checks all of it. Does not recurse. */
const char *weir_json_skip_value(weir_json_scanner *scanner, const char *at, size_t depth);

WEIR_END_DECLS

#endif
