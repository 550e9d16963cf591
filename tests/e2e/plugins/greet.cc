// A plugin in C++11, with the standard library: GREET('Ada') is 'Hello, Ada'.
#include <new>
#include <string>
#include <weir/plugin.h>

namespace
{

// No exception may pass into the host, which is C.
weir_status greet(void *, const weir_value *arguments, weir_value *result, weir_arena *arena,
                  weir_error *error)
{
    try {
        std::string text = "Hello, " + std::string(arguments[0].bytes, weir_size(arguments[0]));
        char *kept = static_cast<char *>(weir_alloc(arena, text.size()));
        if (!kept) {
            return weir_out_of_memory(error);
        }
        *result = weir_bytes(kept, text.copy(kept, text.size()));
        return WEIR_OK;
    } catch (const std::bad_alloc &) {
        return weir_out_of_memory(error);
    }
}

weir_function make_function()
{
    weir_function function{};
    function.struct_size = sizeof function;
    function.signatures = "(name STRING) -> STRING";
    function.scalar = greet;
    return function;
}

weir_factory make_factory(const weir_function *function)
{
    weir_factory factory{};
    factory.struct_size = sizeof factory;
    factory.identifier = "GREET";
    factory.help = "A greeting.";
    factory.function = function;
    return factory;
}

} // namespace

const weir_plugin *weir_plugin_entry(void)
{
    static const weir_function function = make_function();
    static const weir_factory factory = make_factory(&function);
    static const weir_factory *const factories[] = {&factory, nullptr};
    static const weir_plugin plugin = {sizeof plugin, WEIR_ABI, factories};
    return &plugin;
}
