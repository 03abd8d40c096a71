#pragma once

// Presents Deno's V8 to the V8 adapter, which expects Node's. Where the adapter wants an environment of
// Node's or of Node-API, it gets the isolate.

#include <string>

#include "common/executable.h"
#include "deno/functions.h"

namespace jitscope::deno {

// Finds V8's functions, and supplies the adapter with them. Returns why that is not possible, or "".
std::string supply_engine(const runtimes::Executable& executable, const std::string& v8_version);

// Only after supply_engine() has succeeded.
const Functions& functions();

inline v8::NapiEnv* env_of(Isolate* isolate) { return reinterpret_cast<v8::NapiEnv*>(isolate); }
inline v8::Environment* environment_of(Isolate* isolate) {
  return reinterpret_cast<v8::Environment*>(isolate);
}

}  // namespace jitscope::deno
