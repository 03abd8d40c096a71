#include "spidermonkey/objects/object_type.h"

#include <js/PropertyAndElement.h>
#include <js/PropertyDescriptor.h>
#include <js/Proxy.h>
#include <js/experimental/TypedData.h>
#include <jsapi.h>
#include <jsfriendapi.h>
#include <malloc.h>

#include "common/flat_string.h"
#include "spidermonkey/versions.h"

namespace jitscope::spidermonkey {

namespace {

// These are the classes for a fixed length.
const JSClass* const array_buffer = js::ProtoKeyToClass(JSProto_ArrayBuffer);
const JSClass* const first_typed_array = js::ProtoKeyToClass(JSProto_Int8Array);

// Generated code gives a typed array contents of its own, with no ArrayBuffer. The engine does not count
// them.
uint64_t own_contents_of(JSObject* object) {
  constexpr size_t kBufferSlot = 0;
  constexpr uint64_t kMostInline = 96;
  const JSClass* type = JS::GetClass(object);
  if (type < first_typed_array || type >= first_typed_array + JS::Scalar::MaxTypedArrayViewType ||
      JS::GetReservedSlot(object, kBufferSlot).isObject())
    return 0;
  const uint64_t size = JS_GetTypedArrayByteLength(object);
  return size > kMostInline ? size : 0;
}

}  // namespace

uint64_t rough_size_of(JSObject* object) {
  const auto* head = reinterpret_cast<const JS::shadow::Object*>(object);
  const JSClass* type = JS::GetClass(object);
  if (!type->isNativeObject()) return sizeof *head;
  // Elements have a header whose third number is their capacity.
  const uint64_t values = head->numFixedSlots() + static_cast<const uint32_t*>(head->_1)[-2];
  const uint64_t contents =
      type == array_buffer ? JS::GetArrayBufferByteLength(object) : own_contents_of(object);
  return sizeof *head + values * sizeof(JS::Value) + contents;
}

uint64_t size_of(const JS::ubi::Node& node) {
  return node.size([](const void* block) { return malloc_usable_size(const_cast<void*>(block)); }) +
         (node.is<JSObject>() ? own_contents_of(node.as<JSObject>()) : 0);
}

std::string constructor_name(JSContext* engine, JS::HandleObject object) {
  if (js::IsProxy(object) || JS_IsExceptionPending(engine)) return {};
  const JS::RootedObject prototype(engine, js::GetStaticPrototype(object));
  if (prototype == nullptr || !JS::GetClass(prototype)->isNativeObject()) return {};
  // Asking first keeps the host's resolve hook from running.
  bool has_one = false;
  JS::Rooted<mozilla::Maybe<JS::PropertyDescriptor>> property(engine);
  if (!JS_AlreadyHasOwnProperty(engine, prototype, "constructor", &has_one) ||
      (has_one && !JS_GetOwnPropertyDescriptor(engine, prototype, "constructor", &property))) {
    JS_ClearPendingException(engine);
  }
  if (property.isNothing() || !property->hasValue() || !property->value().isObject()) return {};
  return function_name(&property->value().toObject());
}

std::string function_name(JSObject* object) {
  JSFunction* function = JS_GetObjectFunction(object);
  JSString* name = function != nullptr ? display_name_of(function) : nullptr;
  return name != nullptr ? start_of(name, SIZE_MAX) : "";
}

std::string start_of(JSString* string, size_t limit) {
  const JS::AutoCheckCannotGC no_collection;
  JSLinearString* letters = JS_ASSERT_STRING_IS_LINEAR(string);
  const size_t length = std::min(JS::GetLinearStringLength(letters), limit);
  if (!JS::LinearStringHasLatin1Chars(letters))
    return runtimes::to_utf8({.utf16 = {JS::GetTwoByteLinearStringChars(no_collection, letters), length}});
  return runtimes::to_utf8(
      {.latin1 = {reinterpret_cast<const char*>(JS::GetLatin1LinearStringChars(no_collection, letters)),
                  length}});
}

}  // namespace jitscope::spidermonkey
