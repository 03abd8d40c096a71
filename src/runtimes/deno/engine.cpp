#include "deno/engine.h"

#include <jitscope/jitscope.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "arch/machine.h"
#include "common/mappings.h"
#include "deno/source_maps.h"
#include "deno/tables.h"
#include "deno/tasks.h"
#include "v8/engine/heap.h"
#include "v8/engine/hidden_symbols.h"

namespace jitscope::deno {
namespace {

using v8::NapiEnv;
using v8::NapiScope;
using v8::Object;

Functions& located = *new Functions;  // Workers can outlive static destructors.
const std::string* cache_folder = nullptr;

template <class Field = void*>
Field field_at(const void* object, int offset) {
  return *reinterpret_cast<const Field*>(static_cast<const char*>(object) + offset);
}

void* heap_of(Isolate* isolate) { return reinterpret_cast<char*>(isolate) + located.offsets.heap; }

void get_code_range(Isolate* isolate, uint64_t* start, size_t* size) {
  constexpr int kRegion = 40;  // In a CodeRange.
  const void* range = field_at(heap_of(isolate), located.offsets.code_range_in_heap);
  *start = range != nullptr ? field_at<uint64_t>(range, kRegion) : 0;
  *size = range != nullptr ? field_at<size_t>(range, kRegion + sizeof *start) : 0;
}

// The script's own field serves as the handle, which is good until the next collection.
Handle source_map_url_of(Handle function) {
  constexpr int kFunctionScript = 40;
  constexpr int kScriptSourceMapUrl = 128;
  const Object script = Object(*function).field(kFunctionScript);
  return reinterpret_cast<Handle>(script.address() + kScriptSourceMapUrl);
}

int get_string(NapiEnv* /*env*/, Handle value, char* buffer, size_t capacity, size_t* size) {
  const std::string text = v8::to_utf8(Object(*value));
  *size = buffer != nullptr ? text.copy(buffer, capacity - 1) : text.size();
  return 0;
}

int open_scope(NapiEnv* env, NapiScope** out) {
  auto* scope = new (std::nothrow) Functions::HandleScope;
  if (scope == nullptr) return 1;
  located.open_scope(scope, reinterpret_cast<Isolate*>(env));
  *out = reinterpret_cast<NapiScope*>(scope);
  return 0;
}

int close_scope(NapiEnv* /*env*/, NapiScope* opened) {
  auto* scope = reinterpret_cast<Functions::HandleScope*>(opened);
  located.close_scope(scope);
  delete scope;
  return 0;
}

// V8 has computed the hash of its flags by now, and has made their page read-only unless the user forbids it.
void turn_off_flag(std::string_view name) {
  const auto offset = located.flag_offsets.find(name);
  if (offset == located.flag_offsets.end()) return;
  uint8_t* value = located.flags + offset->second;
  const auto address = reinterpret_cast<uint64_t>(value);
  const bool is_frozen =
      std::ranges::any_of(runtimes::read_mappings(), [&](const runtimes::Mapping& mapping) {
        return address >= mapping.start && address < mapping.end && !mapping.is_writable;
      });
  void* page = reinterpret_cast<void*>(address - address % page_size());
  if (mprotect(page, page_size(), PROT_READ | PROT_WRITE) != 0) {
    const std::string message =
        "some lines or allocation sites may be wrong: V8's --" + std::string(name) + " cannot be turned off";
    jitscope_warn(message.c_str());
    return;
  }
  *value = 0;
  if (is_frozen) mprotect(page, page_size(), PROT_READ);
}

void supply_code(v8::Engine& e) {
  e.current_isolate = located.current_isolate;
  e.set_code_event_handler = [](Isolate* isolate, int options, void (*handler)(const v8::CodeEvent*)) {
    located.set_code_event_handler(field_at(isolate, located.offsets.file_logger), options, handler);
  };
  e.add_listener = [](Isolate* isolate, const void* listener) {
    located.add_listener(field_at(isolate, located.offsets.logger), listener);
  };
  e.add_gc_prologue = [](Isolate* isolate, v8::Engine::GcCallback callback, int types) {
    located.add_gc_prologue(heap_of(isolate), callback, types, nullptr);
  };
  e.add_gc_epilogue = [](Isolate* isolate, v8::Engine::GcCallback callback, int types) {
    located.add_gc_epilogue(heap_of(isolate), callback, types, nullptr);
  };
  e.code_range = get_code_range;
  e.script_id = located.script_id;
  e.source_map_url = source_map_url_of;
  e.get_string = get_string;
  e.open_scope = open_scope;
  e.close_scope = close_scope;
  e.constant = [](std::string_view name) { return find_constant(located, name); };
  e.turn_off_flag = turn_off_flag;
  // The listing of existing code, which comes next, collects the positions of the functions that lack them.
  e.use_detailed_positions = [](Isolate* isolate) {
    reinterpret_cast<bool*>(isolate)[located.offsets.detailed_positions] = true;
  };
  e.removed_source_map = [](const std::string& file, runtimes::FlatString source) {
    return find_source_map(*cache_folder, file, source);
  };
}

void supply_allocations(v8::Engine& e) {
  e.heap_profiler = located.heap_profiler;
  e.start_sampler = located.start_sampler;
  e.stop_sampler = located.stop_sampler;
  e.make_weak = located.make_weak;
  e.request_interrupt = located.request_interrupt;
  e.constructor_name = [](Handle object) {
    return located.constructor_of(located.current_isolate(), object).name;
  };
  e.create_array = [](NapiEnv* env, size_t length, Handle* array) {
    *array = located.new_array(reinterpret_cast<Isolate*>(env), static_cast<int>(length));
    return 0;
  };
  e.buffer_allocator = [](Isolate* isolate) { return field_at(isolate, located.offsets.buffer_allocator); };
  e.has_sampler = true;
}

void supply_snapshots(v8::Engine& e) {
  e.take_snapshot = [](v8::HeapProfiler* profiler, void* /*control*/, void* /*resolver*/,
                       bool /*hide_internals*/, bool /*numbers*/) {
    const std::array<uint64_t, 4> default_options{};
    return located.take_snapshot(profiler, default_options.data());
  };
  e.serialize_snapshot = located.serialize_snapshot;
  e.delete_snapshot = located.delete_snapshot;
  e.heap_statistics = located.heap_statistics;
  e.interrupt_node = [](v8::Environment* environment, void (*callback)(void*), void* /*data*/) {
    interrupt(located, reinterpret_cast<Isolate*>(environment), callback);
  };
  e.has_snapshots = true;
}

}  // namespace

std::string supply_engine(const runtimes::Executable& executable, const std::string& v8_version) {
  char* rest = nullptr;
  const unsigned major = std::strtoul(v8_version.c_str(), &rest, 10);
  const unsigned minor = *rest == '.' ? std::strtoul(rest + 1, nullptr, 10) : 0;
  const std::vector<Signature> signatures = signatures_of(major, minor, located);
  if (signatures.empty())
    return "this Deno has V8 " + v8_version + ", which is not that of Deno 2.9.4 to 2.9.6 or 2.9.10";
  if (const char* missing = find_signatures(executable.code, signatures))
    return std::string("this build of Deno has unknown machine code for V8's ") + missing;

  cache_folder = new std::string(find_cache_folder());
  auto& engine = *new v8::Engine{.major = major, .minor = minor};
  supply_code(engine);
  supply_allocations(engine);
  supply_snapshots(engine);
  v8::supply_engine(engine,
                    *new v8::HiddenSymbols{.deopt_reason_name = located.deopt_reason_name,
                                           .bytecode_sizes = find_bytecode_sizes(executable.constants)});
  return {};
}

const Functions& functions() { return located; }

}  // namespace jitscope::deno
