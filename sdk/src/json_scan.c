#include <weir/private/json.h>
#include <weir/util/utf8.h>

/* For where a call for each value would cost as much as the work. */
#define ALWAYS_INLINE __attribute__((always_inline)) inline

enum {
    UNIT_ESCAPE_SIZE = 6, /* a backslash, u and four digits */
    HIGH_SURROGATES = 0xd800,
    LOW_SURROGATES = 0xdc00,
    SURROGATES_END = 0xe000,
};

const char *weir_json_expected(weir_json_fault fault)
{
    static const char *const expected[] = {
        [WEIR_JSON_WANTS_RECORD] = "an object",
        [WEIR_JSON_WANTS_VALUE] = "a value",
        [WEIR_JSON_WANTS_KEY] = "a key in double quotes",
        [WEIR_JSON_WANTS_COLON] = "\":\" after the key",
        [WEIR_JSON_WANTS_OBJECT_END] = "\",\" or \"}\"",
        [WEIR_JSON_WANTS_ARRAY_END] = "\",\" or \"]\"",
        [WEIR_JSON_WANTS_DIGIT] = "a digit",
        [WEIR_JSON_WANTS_QUOTE] = "the string's closing quote",
        [WEIR_JSON_CONTROL_CHARACTER] = "text without control characters",
        [WEIR_JSON_BAD_ESCAPE] = "an escape such as \\n or \\u00e9",
        [WEIR_JSON_LONE_SURROGATE] = "both halves of a surrogate pair",
        [WEIR_JSON_BAD_UTF8] = "UTF-8 text",
    };
    return expected[fault];
}

static int hex_digit(char byte)
{
    if (weir_json_is_digit(byte)) {
        return byte - '0';
    }
    int lower = byte | 0x20;
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

/* The UTF-16 unit that is escaped at `at`, or -1. */
static int32_t escaped_unit(const char *at, const char *end)
{
    if (end - at < UNIT_ESCAPE_SIZE || at[0] != '\\' || at[1] != 'u') {
        return -1;
    }
    int32_t unit = 0;
    for (int i = 2; i < UNIT_ESCAPE_SIZE; i++) {
        int digit = hex_digit(at[i]);
        if (digit < 0) {
            return -1;
        }
        unit = unit * 16 + digit;
    }
    return unit;
}

/* Reads the escape at `at`, or both of a surrogate pair. NULL if it is not a character. */
static const char *read_escape(const char *at, const char *end, uint32_t *code_point)
{
    static const unsigned char by_letter[256] = {
        ['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
        ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t',
    };
    *code_point = end - at >= 2 ? by_letter[(unsigned char)at[1]] : 0;
    if (*code_point) {
        return at + 2;
    }
    int32_t unit = escaped_unit(at, end);
    if (unit < 0) {
        return NULL;
    }
    at += UNIT_ESCAPE_SIZE;
    if (unit < HIGH_SURROGATES || unit >= SURROGATES_END) {
        *code_point = (uint32_t)unit;
        return at;
    }
    int32_t low = escaped_unit(at, end);
    if (unit >= LOW_SURROGATES || low < LOW_SURROGATES || low >= SURROGATES_END) {
        return NULL;
    }
    *code_point = (uint32_t)(0x10000 + (unit - HIGH_SURROGATES) * 0x400 + (low - LOW_SURROGATES));
    return at + UNIT_ESCAPE_SIZE;
}

static const char *scan_escape(weir_json_scanner *scanner, const char *at)
{
    uint32_t code_point;
    const char *after = read_escape(at, scanner->end, &code_point);
    if (after) {
        return after;
    }
    bool is_unit = escaped_unit(at, scanner->end) >= 0;
    if (is_unit && scanner->takes_lone_surrogates) {
        return at + UNIT_ESCAPE_SIZE;
    }
    return weir_json_fail(scanner, is_unit ? WEIR_JSON_LONE_SURROGATE : WEIR_JSON_BAD_ESCAPE, at);
}

/* Passes plain text whose first byte is not ASCII. */
static const char *scan_utf8(weir_json_scanner *scanner, const char *at)
{
    const char *stop =
        weir_json_plain_end(at, scanner->end, WEIR_JSON_BELOW_NON_UTF8, scanner->use_avx2);
    if (stop > at && weir_utf8_is_valid(at, (size_t)(stop - at))) {
        return stop;
    }
    uint32_t code_point;
    for (size_t width = 1; at < stop && width > 0; at += width) {
        width = weir_utf8_decode(at, (size_t)(stop - at), &code_point);
    }
    return weir_json_fail(scanner, WEIR_JSON_BAD_UTF8, at);
}

const char *weir_json_scan_string_rest(weir_json_scanner *scanner, const char *at,
                                       bool *has_escapes)
{
    while (at) {
        if (at == scanner->end || *at == '\n' || *at == '\r') {
            return weir_json_fail(scanner, WEIR_JSON_WANTS_QUOTE, at);
        }
        unsigned char byte = (unsigned char)*at;
        if (byte == '"') {
            return at + 1;
        }
        if (byte == '\\') {
            *has_escapes = true;
            at = scan_escape(scanner, at);
        } else if (byte >= WEIR_JSON_BELOW_NON_ASCII) {
            at = scan_utf8(scanner, at);
        } else if (byte >= ' ') {
            at =
                weir_json_plain_end(at, scanner->end, WEIR_JSON_BELOW_NON_ASCII, scanner->use_avx2);
        } else {
            return weir_json_fail(scanner, WEIR_JSON_CONTROL_CHARACTER, at);
        }
    }
    return NULL;
}

size_t weir_json_unescape(char *out, const char *text, size_t size)
{
    const char *end = text + size;
    size_t written = 0;
    while (text < end) {
        if (*text == '\\') {
            uint32_t code_point;
            const char *after = read_escape(text, end, &code_point);
            written += weir_utf8_encode(out + written, after ? code_point : '?');
            text = after ? after : text + UNIT_ESCAPE_SIZE;
            continue;
        }
        const char *escape = memchr(text, '\\', (size_t)(end - text));
        size_t plain = (size_t)((escape ? escape : end) - text);
        memcpy(out + written, text, plain);
        written += plain;
        text += plain;
    }
    return written;
}

static inline const char *scan_digits(weir_json_scanner *scanner, const char *at)
{
    const char *start = at;
    if (scanner->end - at >= WEIR_JSON_WORD_SIZE) {
        at += weir_json_count_digits(weir_json_load_word(at));
    }
    while (weir_json_is_digit(weir_json_peek(scanner, at))) {
        at++;
    }
    return at > start ? at : weir_json_fail(scanner, WEIR_JSON_WANTS_DIGIT, at);
}

const char *weir_json_scan_number(weir_json_scanner *scanner, const char *at)
{
    at += weir_json_peek(scanner, at) == '-' ? 1 : 0;
    at = weir_json_peek(scanner, at) == '0' ? at + 1 : scan_digits(scanner, at);
    if (at && weir_json_peek(scanner, at) == '.') {
        at = scan_digits(scanner, at + 1);
    }
    if (at && (weir_json_peek(scanner, at) | 0x20) == 'e') {
        char sign = weir_json_peek(scanner, at + 1);
        at = scan_digits(scanner, at + (sign == '+' || sign == '-' ? 2 : 1));
    }
    return at;
}

static inline const char *scan_word(weir_json_scanner *scanner, const char *at, const char *word)
{
    size_t size = strlen(word);
    if ((size_t)(scanner->end - at) < size || memcmp(at, word, size) != 0) {
        return weir_json_fail(scanner, WEIR_JSON_WANTS_VALUE, at);
    }
    return at + size;
}

static ALWAYS_INLINE const char *skip_scalar(weir_json_scanner *scanner, const char *at)
{
    char first = weir_json_peek(scanner, at);
    if (first == '"') {
        bool has_escapes;
        return weir_json_scan_string(scanner, at, &has_escapes);
    }
    if (weir_json_is_digit(first) || first == '-') {
        return weir_json_scan_number(scanner, at);
    }
    if (first == 't') {
        return scan_word(scanner, at, "true");
    }
    return first == 'f' ? scan_word(scanner, at, "false") : scan_word(scanner, at, "null");
}

/* From the start of a container's item to its value. */
static ALWAYS_INLINE const char *skip_to_value(weir_json_scanner *scanner, const char *at,
                                               char closer)
{
    if (closer == ']') {
        return at;
    }
    if (weir_json_peek(scanner, at) != '"') {
        return weir_json_fail(scanner, WEIR_JSON_WANTS_KEY, at);
    }
    bool has_escapes;
    at = weir_json_scan_string(scanner, at, &has_escapes);
    return at ? weir_json_skip_colon(scanner, at) : NULL;
}

static inline bool opens_container(char byte)
{
    return byte == '{' || byte == '[';
}

/* From the end of a value, past the containers that end there, to the next value if any. */
static ALWAYS_INLINE const char *skip_after_value(weir_json_scanner *scanner, const char *at)
{
    weir_buffer *closers = &scanner->closers;
    for (; closers->size > 0; closers->size--, at++) {
        char closer = closers->data[closers->size - 1];
        at = weir_json_skip_space(scanner, at);
        if (weir_json_peek(scanner, at) == ',') {
            return skip_to_value(scanner, weir_json_skip_space(scanner, at + 1), closer);
        }
        if (weir_json_peek(scanner, at) != closer) {
            return weir_json_fail(
                scanner, closer == '}' ? WEIR_JSON_WANTS_OBJECT_END : WEIR_JSON_WANTS_ARRAY_END,
                at);
        }
    }
    return at;
}

/* From an opening bracket to the next value if any. */
static inline const char *skip_opener(weir_json_scanner *scanner, const char *at, size_t depth)
{
    if (depth + scanner->closers.size >= scanner->max_depth) {
        return weir_json_fail(scanner, WEIR_JSON_TOO_DEEP, at);
    }
    char closer = *at == '{' ? '}' : ']';
    at = weir_json_skip_space(scanner, at + 1);
    if (weir_json_peek(scanner, at) == closer) {
        return skip_after_value(scanner, at + 1);
    }
    weir_append_byte(&scanner->closers, closer);
    if (scanner->closers.failed) {
        return weir_json_fail(scanner, WEIR_JSON_NO_MEMORY, at);
    }
    return skip_to_value(scanner, at, closer);
}

const char *weir_json_skip_value(weir_json_scanner *scanner, const char *at, size_t depth)
{
    if (!opens_container(weir_json_peek(scanner, at))) {
        return skip_scalar(scanner, at);
    }
    scanner->closers.size = 0;
    do {
        if (opens_container(weir_json_peek(scanner, at))) {
            at = skip_opener(scanner, at, depth);
        } else {
            at = skip_scalar(scanner, at);
            at = at ? skip_after_value(scanner, at) : NULL;
        }
    } while (at && scanner->closers.size > 0);
    return at;
}
