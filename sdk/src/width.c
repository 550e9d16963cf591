#include <locale.h>
#include <pthread.h>
#include <wchar.h>
#include <weir/private/width.h>
#include <weir/util/utf8.h>

/* The C library knows the widths, but only under a UTF-8 locale, which the process must not be
 * switched to. Without that locale, each character counts as one column. */
static locale_t utf8_locale;
static pthread_once_t utf8_locale_once = PTHREAD_ONCE_INIT;

static void load_locale(void)
{
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

static size_t character_width(uint32_t code_point)
{
    if (code_point < 0x80 || pthread_once(&utf8_locale_once, load_locale) != 0 || !utf8_locale) {
        return 1;
    }
    locale_t previous = uselocale(utf8_locale);
    int width = wcwidth((wchar_t)code_point);
    uselocale(previous);
    return width < 0 ? 1 : (size_t)width;
}

size_t weir_display_width(const char *text, size_t size)
{
    size_t width = 0;
    for (size_t i = 0; i < size;) {
        uint32_t code_point = 0;
        size_t bytes = weir_utf8_decode(text + i, size - i, &code_point);
        width += bytes > 0 ? character_width(code_point) : 1;
        i += bytes > 0 ? bytes : 1;
    }
    return width;
}
