#pragma once

// Describes a new object to the C API: its type, size and generation.

#include <jitscope/jitscope.h>
#include <mono/metadata/object.h>

#include <string>
#include <unordered_map>

#include "common/trace/reference_map.h"

namespace jitscope::mono {

struct ObjectType {
  std::string name;
  jitscope_coarse_type coarse = JITSCOPE_COARSE_OBJECT;
  const runtimes::ReferenceMap* references = nullptr;  // The heap tracer fills it in.
};

// A cache of types. Each thread has its own, so it takes no lock.
class ObjectTypes {
 public:
  // Call it once, before Mono starts.
  static void follow_unloads();

  ObjectType& of(MonoObject* object);

 private:
  std::unordered_map<const MonoVTable*, ObjectType> types_;
  uint64_t unloads_ = 0;  // When `types_` was last right.
};

// With the padding up to the next object.
inline uint64_t size_of(MonoObject* object) {
  constexpr uint64_t kAlignment = 8;
  return (mono_object_get_size(object) + kAlignment - 1) & ~(kAlignment - 1);
}

// Fills in everything but the stack. The result borrows from `type`.
jitscope_allocation describe(MonoObject* object, uint64_t size, double probability, const ObjectType& type);

}  // namespace jitscope::mono
