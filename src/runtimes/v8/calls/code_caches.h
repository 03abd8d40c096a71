#pragma once

// Keeps call hooks out of V8's code caches, which programs save and give to other processes. When a program
// asks for the cache of a rewritten script, we compile the script's original text, and make the cache of
// that.

#include "v8/calls/call_api.h"

namespace jitscope::v8 {

// V8's compile functions without our hooks.
struct Compilers {
  FunctionCompiler function = nullptr;
  decltype(CallApi::compile_module) module = nullptr;
  decltype(CallApi::compile_script) script = nullptr;
};

// Patches V8. Call it once, before any thread runs JavaScript. It needs a V8 whose layout we know.
bool prepare_to_clean_code_caches(const Compilers& compilers);

// For the calling thread. Call it with null before that environment is freed.
void clean_code_caches(NapiEnv* env);

}  // namespace jitscope::v8
