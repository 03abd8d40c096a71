#pragma once

#include <js/CompileOptions.h>
#include <js/SourceText.h>

#include <functional>

namespace jitscope::spidermonkey {

enum class Compilation { script, module, evaluation };

// The host's call, with these in place of its own arguments. It returns whether it succeeded.
template <class Unit>
using HostCall = std::function<bool(const JS::ReadOnlyCompileOptions&, JS::SourceText<Unit>&)>;

// Makes that call with call hooks in the source if they are wanted, and else, or if that fails, without.
template <class Unit>
void compile_with_hooks(JSContext* engine, Compilation kind, const JS::ReadOnlyCompileOptions& options,
                        JS::SourceText<Unit>& source, const HostCall<Unit>& call);

}  // namespace jitscope::spidermonkey
