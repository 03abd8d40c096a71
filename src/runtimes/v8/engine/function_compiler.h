#pragma once

// Hooks v8::ScriptCompiler::CompileFunction, which compiles CommonJS files and Node's built-in modules.

#include "v8/engine/engine.h"

namespace jitscope::v8 {

// The start of v8::ScriptCompiler::Source.
struct Source {
  Handle text;
  Handle name;
  int line_offset;
  int column_offset;
  int origin_flags;
};

// The one v8::ScriptCompiler::CompileOptions value that Node uses, other than 0.
constexpr int kConsumeCodeCache = 1;

// `scopes` are objects whose properties the function sees as variables.
using FunctionCompiler = Handle (*)(Handle context, Source*, size_t count, Handle* parameters,
                                    size_t scope_count, Handle* scopes, int options, int reason);

// As Patch::wrap, but several features may call it. The latest replacement runs first.
bool wrap_function_compiler(FunctionCompiler replacement, FunctionCompiler& original);

}  // namespace jitscope::v8
