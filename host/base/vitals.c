#include "base/vitals.h"

#include "base/memory_file.h"
#include "base/text.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
#include <weir/util/clock.h>

/* Process-wide, since a signal handler can reach nothing else. */
static vitals *kept;
static pthread_mutex_t error_lock = PTHREAD_MUTEX_INITIALIZER;
_Thread_local pulse *own_pulse;

vitals *vitals_map(int *descriptor)
{
    if (*descriptor < 0) {
        *descriptor = memory_file_create("vitals", NULL, 0);
    }
    if (*descriptor < 0 || ftruncate(*descriptor, sizeof(vitals)) != 0) {
        return NULL;
    }
    vitals *self = mmap(NULL, sizeof *self, PROT_READ | PROT_WRITE, MAP_SHARED, *descriptor, 0);
    return self == MAP_FAILED ? NULL : self;
}

void vitals_unmap(vitals *self)
{
    if (self) {
        (void)munmap(self, sizeof *self);
    }
}

static void start_pulse(unsigned index)
{
    own_pulse = &kept->pulses[index];
    vitals_note_backlog(&(weir_backlog){0, WEIR_UNSET, WEIR_UNSET, WEIR_UNSET});
    if (own_pulse->checkpoint_at == 0) {
        vitals_note_checkpoint();
    }
    vitals_leave();
    own_pulse->outage_count = 0;
    own_pulse->is_active = true;
    unsigned count = kept->pulse_count;
    while (count <= index && !atomic_compare_exchange_weak(&kept->pulse_count, &count, index + 1)) {
    }
}

void vitals_keep(vitals *self)
{
    kept = self;
    start_pulse(0);
}

vitals *vitals_kept(void)
{
    return kept;
}

unsigned vitals_add_plugin(const char *name)
{
    if (!kept) {
        return NO_PLUGIN;
    }
    plugin_name wanted;
    (void)snprintf(wanted.text, sizeof wanted.text, "%s", name);
    unsigned number = 1;
    while (number <= kept->plugin_count && !text_is(kept->plugins[number].text, wanted.text)) {
        number++;
    }
    if (number > kept->plugin_count && number < MOST_PLUGINS) {
        kept->plugins[number] = wanted;
        kept->plugin_count = number;
    }
    return number < MOST_PLUGINS ? number : NO_PLUGIN;
}

weir_snippet vitals_naming(const char *lead, plugin_name name)
{
    weir_snippet naming = {""};
    name.text[sizeof name.text - 1] = '\0';
    if (name.text[0]) {
        (void)snprintf(naming.text, sizeof naming.text, "%s %s \"%s\"", lead,
                       strstr(name.text, ".so") ? "library" : "plugin", name.text);
    }
    return naming;
}

void vitals_start_task(size_t index)
{
    if (kept && index + 1 < MOST_PULSES) {
        start_pulse((unsigned)index + 1);
    }
}

void vitals_set_active(bool is_active)
{
    vitals_leave();
    if (own_pulse) {
        own_pulse->is_active = is_active;
    }
}

void vitals_note_error(const char *line)
{
    if (kept) {
        pthread_mutex_lock(&error_lock);
        (void)snprintf(kept->last_error, sizeof kept->last_error, "%s", line);
        kept->error_count++;
        pthread_mutex_unlock(&error_lock);
    }
}

void vitals_count_outages(int change)
{
    if (own_pulse) {
        own_pulse->outage_count += change;
    }
}

void vitals_note_checkpoint(void)
{
    if (own_pulse) {
        own_pulse->checkpoint_at = weir_now();
    }
}

void vitals_note_repeat(void)
{
    if (kept && !kept->would_repeat) {
        kept->would_repeat = true;
    }
}

void vitals_note_backlog(const weir_backlog *backlog)
{
    if (own_pulse) {
        own_pulse->records_left = backlog->records_left;
        own_pulse->bytes_left = backlog->bytes_left;
        own_pulse->bytes_read = backlog->bytes_read;
        own_pulse->is_bounded = backlog->is_bounded;
    }
}
