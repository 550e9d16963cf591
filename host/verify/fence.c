#include "verify/fence.h"

#include "base/pool.h"

#include <sys/mman.h>
#include <unistd.h>

/* Only a lack of memory makes this fail. */
static void protect(char *pages, size_t size, int access)
{
    must(mprotect(pages, size, access) == 0 ? pages : NULL);
}

static size_t open_size(const fence *self)
{
    return (size_t)(self->bytes + self->size - self->pages);
}

fence fence_make(size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t room = (size + page - 1) / page * page;
    void *mapped =
        mmap(NULL, room + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    char *pages = must(mapped == MAP_FAILED ? NULL : mapped);
    protect(pages, room, PROT_READ | PROT_WRITE);
    return (fence){pages + room - size, size, pages, room + page};
}

fence fence_copy(const char *bytes, size_t size)
{
    fence made = fence_make(size);
    if (size > 0) {
        memcpy(made.bytes, bytes, size);
    }
    protect(made.pages, open_size(&made), PROT_READ);
    return made;
}

void fence_revoke(fence *self)
{
    protect(self->pages, open_size(self), PROT_NONE);
}

void fence_free(fence *self)
{
    (void)munmap(self->pages, self->pages_size);
}

static void *refuse_growth(weir_arena *arena, size_t size)
{
    (void)arena, (void)size;
    return NULL;
}

weir_arena fence_as_arena(const fence *self)
{
    return (weir_arena){sizeof(weir_arena), self->bytes, self->bytes + self->size, refuse_growth};
}
