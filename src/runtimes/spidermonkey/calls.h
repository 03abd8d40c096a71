#pragma once

// Traces calls on SpiderMonkey, by passing source text with hooks to the engine's compile functions.

#include <js/CompileOptions.h>
#include <js/SourceText.h>

#include <functional>

namespace jitscope::spidermonkey {

enum class Compilation { script, module, evaluation };

// Repeats the host's call with these options and this source. It returns whether the call succeeded.
template <class Unit>
using HostCall = std::function<bool(const JS::ReadOnlyCompileOptions&, JS::SourceText<Unit>&)>;

// Makes that call with hooks in the source if calls are traced. Otherwise, or if that does not compile, it
// uses the original source.
template <class Unit>
void compile_with_hooks(JSContext* engine, Compilation kind, const JS::ReadOnlyCompileOptions& options,
                        JS::SourceText<Unit>& source, const HostCall<Unit>& call);

}  // namespace jitscope::spidermonkey
