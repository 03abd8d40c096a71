#include "mono/objects/object_types.h"

#include <mono/metadata/appdomain.h>
#include <mono/metadata/mono-gc.h>
#include <mono/metadata/profiler.h>

#include <atomic>
#include <utility>

#include "common/allocations.h"
#include "mono/objects/class_layouts.h"

namespace jitscope::mono {
namespace {

std::atomic<uint64_t> unloads = 0;

}  // namespace

void ObjectTypes::follow_unloads() {
  mono_profiler_set_domain_unloaded_callback(
      mono_profiler_create(nullptr), [](MonoProfiler* /*profiler*/, MonoDomain* /*domain*/) { ++unloads; });
}

ObjectType& ObjectTypes::of(MonoObject* object) {
  if (const uint64_t count = unloads; std::exchange(unloads_, count) != count) types_.clear();
  if (const auto known = types_.find(object->vtable); known != types_.end()) return known->second;
  MonoClass* type = mono_object_get_class(object);
  return types_[object->vtable] = {class_name(type), type == mono_get_string_class()
                                                         ? JITSCOPE_COARSE_STRING
                                                         : JITSCOPE_COARSE_OBJECT};
}

jitscope_allocation describe(MonoObject* object, uint64_t size, double probability, const ObjectType& type) {
  return {.struct_size = sizeof(jitscope_allocation),
          .probability = probability,
          .size = size,
          .address = reinterpret_cast<uint64_t>(object),
          .flags = mono_gc_get_generation(object) == 0 ? JITSCOPE_IN_NURSERY : 0,
          .type = {.class_name = runtimes::name(type.name), .coarse = type.coarse}};
}

}  // namespace jitscope::mono
