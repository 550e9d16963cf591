/* The conformance kit: holds a plugin to the SDK's rules, calling it as the host would. */
#ifndef HOST_VERIFY_VERIFY_H
#define HOST_VERIFY_VERIFY_H

#include "registry/options.h"

typedef struct {
    const char *manifest_path;
    option_entry *options; /* each for the factories that have it */
    size_t option_count;
    const char *columns; /* or NULL */
    uint64_t seed;
    bool allows_writing;
} verify_request;

/* Options from the command line may point at someone's data. A manifest's are made for the kit. */
static inline bool may_write(const verify_request *request)
{
    return request->allows_writing || request->option_count == 0;
}

/* Prints a line for each check. False if one fails, or after reporting why none could run. */
bool verify_plugin(weir_arena *pool, const verify_request *request);

#endif
