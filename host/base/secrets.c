#include "base/secrets.h"

#include "base/pool.h"

#include <ctype.h>
#include <strings.h>
#include <weir/util/suggest.h>

/* Hiding a shorter text wherever it occurs would garble messages, and so give it away. */
enum { SHORTEST_SECRET = 4, TELLING_START = 16 };

/* Process-wide, as standard error is. */
static struct {
    weir_arena *pool;
    const char **texts;
    size_t count;
} known;

static bool contains(const char *text, size_t size, const char *word)
{
    size_t word_size = strlen(word);
    for (size_t i = 0; i + word_size <= size; i++) {
        if (strncasecmp(text + i, word, word_size) == 0) {
            return true;
        }
    }
    return false;
}

/* A misspelt key is just the one whose line an error will show. */
static bool ends_like_password(const char *key, size_t size)
{
    char word[sizeof "password" + 2] = "";
    size_t start = size;
    while (start > 0 && isalpha((unsigned char)key[start - 1])) {
        start--;
    }
    if (size - start < sizeof word) {
        memcpy(word, key + start, size - start);
    }
    weir_suggestion suggestion = {.wanted = "password"};
    weir_suggest(&suggestion, word);
    return suggestion.best != NULL;
}

bool secrets_key_is_secret(const char *key, size_t size)
{
    static const char *const words[] = {"password",   "passwd",
                                        "secret",     "token",
                                        "jaas",       "user-info",
                                        "user.info",  "key.pem",
                                        "api-key",    "keystore.key",
                                        "access-key", "access.key",
                                        "passphrase", "oauthbearer.config"};
    for (size_t i = 0; i < WEIR_COUNT_OF(words); i++) {
        if (contains(key, size, words[i])) {
            return true;
        }
    }
    return ends_like_password(key, size);
}

void secrets_add(const char *secret)
{
    size_t size = strlen(secret);
    bool is_known = false;
    for (size_t i = 0; i < known.count; i++) {
        is_known = is_known || strcmp(known.texts[i], secret) == 0;
    }
    if (size < SHORTEST_SECRET || is_known) {
        return;
    }
    if (!known.pool) {
        known.pool = pool_create();
    }
    APPEND(known.pool, known.texts, known.count, pool_text(known.pool, secret, size));
}

/* The next one at or after `from`, or NULL. A ${...} only names a secret. */
static char *find_url_password(const char *sql, const char *from, size_t *size)
{
    for (char *at; (at = strcasestr(from, "password="));) {
        const char *key = at;
        while (key > sql && isalpha((unsigned char)key[-1])) {
            key--;
        }
        from = at += strlen("password=");
        if (key > sql && strchr("?&;", key[-1]) && strncmp(at, "${", 2) != 0) {
            *size = strcspn(at, key[-1] == ';' ? ";'\n" : "&'\n");
            return at;
        }
    }
    return NULL;
}

void secrets_add_url_passwords(weir_arena *pool, const char *sql)
{
    size_t size = 0;
    for (const char *at = sql; (at = find_url_password(sql, at + size, &size));) {
        secrets_add(pool_text(pool, at, size));
    }
}

/* A message may have cut a secret short, so its start is enough to know it by. */
void secrets_mask(char *text, size_t size)
{
    char *end = text + size;
    for (size_t i = 0; i < known.count; i++) {
        const char *secret = known.texts[i];
        size_t start_size = strnlen(secret, TELLING_START);
        for (char *found = text;
             (found = memmem(found, (size_t)(end - found), secret, start_size));) {
            for (const char *rest = secret; found < end && *rest && *found == *rest; rest++) {
                *found++ = '*';
            }
        }
    }
}

static bool is_quote(char byte)
{
    return byte == '\'' || byte == '"' || byte == '`';
}

/* Past what may stand between a key and its value. */
static size_t skip_to_value(const char *text, size_t at)
{
    for (;;) {
        at += strspn(text + at, " \t\r\n=:");
        const char *comment_end = strncmp(text + at, "/*", 2) == 0 ? strstr(text + at, "*/") : NULL;
        if (comment_end) {
            at = (size_t)(comment_end - text) + 2;
        } else if (strncmp(text + at, "--", 2) == 0) {
            at += strcspn(text + at, "\n");
        } else {
            return at;
        }
    }
}

/* Past the string that opens at `at`, if one does; then past whatever follows it where a comma
 * should, since quotes that were left out or not doubled are a likely slip. */
static size_t value_end(const char *text, size_t size, size_t at)
{
    size_t end = at;
    if (is_quote(text[at])) {
        for (end++; end < size && (text[end] != text[at] || text[end + 1] == text[at]);) {
            end += text[end] == text[at] ? 2 : 1;
        }
    }
    return end < size ? end + strcspn(text + end, ",)\n") : size;
}

/* A bare ${...} only names a secret, and is left as it is. */
static size_t mask_value(char *text, size_t size, size_t at)
{
    size_t end = value_end(text, size, at);
    size_t closing = at + strcspn(text + at, "}");
    bool is_reference =
        strncmp(text + at, "'${", 3) == 0 && closing < end && text[closing + 1] == '\'';
    for (size_t i = is_reference ? closing + 1 : at; i < end; i++) {
        if (text[i] != '\n' && text[i] != '\'') {
            text[i] = '*';
        }
    }
    return end;
}

/* The user and password in scheme://user:password@host. */
static void mask_url_credentials(char *text)
{
    while ((text = strstr(text, "://"))) {
        text += strlen("://");
        char *at = memrchr(text, '@', strcspn(text, "'\n"));
        if (at) {
            memset(text, '*', (size_t)(at - text));
        }
    }
}

void secrets_mask_sql(char *text, size_t size)
{
    mask_url_credentials(text);
    size_t password_size = 0;
    for (char *at = text; (at = find_url_password(text, at + password_size, &password_size));) {
        memset(at, '*', password_size);
    }
    for (size_t at = 0; at < size; at++) {
        size_t key = at;
        while (isalnum((unsigned char)text[at]) || (text[at] && strchr("._-", text[at]))) {
            at++;
        }
        if (!is_quote(text[at]) || !secrets_key_is_secret(text + key, at - key)) {
            continue;
        }
        size_t value = skip_to_value(text, at + 1);
        bool is_option =
            is_quote(text[value]) || (text[at] == '\'' && memchr(text + at, '=', value - at));
        if (is_option) {
            at = mask_value(text, size, value);
        }
    }
    secrets_mask(text, size);
}
