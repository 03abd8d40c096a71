#include "v8/allocations/object_types.h"

#include <algorithm>
#include <vector>

#include "common/allocations.h"
#include "v8/engine/heap.h"

namespace jitscope::v8 {
namespace {

struct Range {
  int first;
  int last;
  const char* name;
  jitscope_coarse_type coarse;
};

struct Types {
  std::vector<Range> named;
  int first_plain_object = 0;  // Those before it, such as proxies, run code when they are looked at.
  bool is_complete = false;
};

Types read_types() {
  Types types;
  const auto add = [&](const char* name, jitscope_coarse_type coarse,
                       std::initializer_list<const char*> constants) {
    for (const char* constant : constants) {
      if (const auto type = debug_constant(std::string("type_") + constant))
        types.named.push_back({*type, *type, name, coarse});
    }
  };
  add("(number)", JITSCOPE_COARSE_OTHER, {"HeapNumber__HEAP_NUMBER_TYPE"});
  add("(symbol)", JITSCOPE_COARSE_OTHER, {"Symbol__SYMBOL_TYPE"});
  add("(elements)", JITSCOPE_COARSE_OTHER,
      {"FixedArray__FIXED_ARRAY_TYPE", "FixedDoubleArray__FIXED_DOUBLE_ARRAY_TYPE"});
  add("(properties)", JITSCOPE_COARSE_OTHER, {"PropertyArray__PROPERTY_ARRAY_TYPE"});
  add("(shape)", JITSCOPE_COARSE_OTHER, {"Map__MAP_TYPE", "DescriptorArray__DESCRIPTOR_ARRAY_TYPE"});
  add("(code)", JITSCOPE_COARSE_SCRIPT,
      {"BytecodeArray__BYTECODE_ARRAY_TYPE", "Code__CODE_TYPE", "InstructionStream__INSTRUCTION_STREAM_TYPE",
       "SharedFunctionInfo__SHARED_FUNCTION_INFO_TYPE", "Script__SCRIPT_TYPE", "ScopeInfo__SCOPE_INFO_TYPE",
       "FeedbackVector__FEEDBACK_VECTOR_TYPE"});
  add("Proxy", JITSCOPE_COARSE_OBJECT, {"JSProxy__JS_PROXY_TYPE"});
  add("Function", JITSCOPE_COARSE_OBJECT, {"JSFunction__JS_FUNCTION_TYPE"});

  const auto first_other = debug_constant("FirstNonstringType");
  const auto first_context = debug_constant("FirstContextType");
  const auto last_context = debug_constant("LastContextType");
  const auto array = debug_constant("type_FixedArray__FIXED_ARRAY_TYPE");
  const auto wrapper = debug_constant("type_JSPrimitiveWrapper__JS_PRIMITIVE_WRAPPER_TYPE");
  if (!first_other || !first_context || !last_context || !array || !wrapper) return types;
  constexpr int kHashTables = 11;  // They follow FixedArray, and have no constants.
  types.named.insert(types.named.end(),
                     {{0, *first_other - 1, "(string)", JITSCOPE_COARSE_STRING},
                      {*first_context, *last_context, "(context)", JITSCOPE_COARSE_OTHER},
                      {*array + 1, *array + kHashTables, "(hash table)", JITSCOPE_COARSE_OTHER}});
  types.first_plain_object = *wrapper;
  types.is_complete = true;
  return types;
}

const Types& known_types() {
  static const Types& types = *new Types(read_types());  // Workers can outlive static destructors.
  return types;
}

}  // namespace

bool has_object_types() { return known_types().is_complete; }

void ObjectType::report(uint64_t id) const {
  jitscope_object_type type{.class_name = runtimes::name(constructor), .coarse = coarse};
  type.descriptive_name.utf8 = description;
  jitscope_object_typed(id, &type);
}

ObjectType type_of(NapiEnv* env, Handle handle, bool may_call_engine) {
  const Types& types = known_types();
  const int number = Object(*handle).type();
  const auto range = std::find_if(types.named.begin(), types.named.end(), [&](const Range& known) {
    return number >= known.first && number <= known.last;
  });
  if (range != types.named.end()) return {.description = range->name, .coarse = range->coarse};
  if (number < types.first_plain_object) return {.description = "(system)", .coarse = JITSCOPE_COARSE_OTHER};
  ObjectType type{.is_final = may_call_engine};
  if (NapiScope* scope = nullptr; may_call_engine && engine().open_scope(env, &scope) == 0) {
    type.constructor = to_utf8(Object(*engine().constructor_name(handle)));
    engine().close_scope(env, scope);
  }
  return type;
}

}  // namespace jitscope::v8
