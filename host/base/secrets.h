/* Keeps secrets out of whatever is printed. */
#ifndef HOST_BASE_SECRETS_H
#define HOST_BASE_SECRETS_H

#include <weir/memory.h>

/* Whether an option's key, such as "properties.sasl.password", says that its value is secret. */
bool secrets_key_is_secret(const char *key, size_t size);

/* [before any task starts] Has secrets_mask() hide this text from now on. */
void secrets_add(const char *secret);

/* The same for each password that is a URL's parameter, as in "?password=...". */
void secrets_add_url_passwords(weir_arena *pool, const char *sql);

/* Overwrites each known secret with stars, byte for byte. */
void secrets_mask(char *text, size_t size);

/* The same for the value of each 'key' = 'value' with a secret key. It needs no valid SQL, so it
 * also serves to show a syntax error. */
void secrets_mask_sql(char *text, size_t size);

#endif
