#pragma once

// Names the type of an object in V8's heap. That is its constructor or, for an internal object, a word in
// parentheses.

#include <jitscope/jitscope.h>

#include <cstdint>
#include <string>

#include "v8/engine/engine.h"

namespace jitscope::v8 {

// Whether the engine's debug constants tell its types apart.
bool has_object_types();

struct ObjectType {
  std::string constructor;
  const char* description = nullptr;  // For an object that has no constructor.
  jitscope_coarse_type coarse{};
  bool is_final = true;  // Otherwise `may_call_engine` would give a better name.

  // `id` is from jitscope_object_allocated.
  void report(uint64_t id) const;
};

ObjectType type_of(NapiEnv* env, Handle handle, bool may_call_engine);

}  // namespace jitscope::v8
