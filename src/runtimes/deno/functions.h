#pragma once

// The functions of V8 that the agent needs from Deno's binary, which exports none of them. A member function
// is a function whose first argument is `this`. Each architecture has their signatures in
// src/arch/<architecture>/deno/.

#include <array>
#include <map>
#include <string_view>
#include <vector>

#include "deno/signatures.h"
#include "v8/allocations/buffer_sampler.h"
#include "v8/engine/engine.h"

namespace jitscope::deno {

using v8::Handle;
using v8::Isolate;
using v8::Tagged;

struct Functions {
  using HandleScope = std::array<uint64_t, 3>;
  using AddGcCallback = void (*)(void* heap, v8::Engine::GcCallback, int types, void* data);
  struct NamedConstructor {
    Handle constructor;
    Handle name;
  };
  struct String {  // std::string of V8's libc++.
    char* data;
    size_t size;
    uint64_t capacity;  // With its top bit set. Without it, the characters are in this structure.
  };

  Isolate* (*current_isolate)() = nullptr;
  void (*set_context_slot)(Handle context, int index, void* value, int tag) = nullptr;
  void* evaluate_module = nullptr;
  void (*open_scope)(HandleScope*, Isolate*) = nullptr;
  void (*close_scope)(HandleScope*) = nullptr;
  Tagged* (*globalize)(Isolate*, Tagged object) = nullptr;
  void (*dispose_global)(Tagged* handle) = nullptr;
  Handle (*new_array)(Isolate*, int length) = nullptr;
  int (*script_id)(Handle function) = nullptr;
  void (*request_interrupt)(Isolate*, void (*)(Isolate*, void*), void* data) = nullptr;
  void* (*platform)() = nullptr;
  String (*type_name)(uint16_t instance_type) = nullptr;
  void (*free)(void* memory) = nullptr;
  uint8_t* flags = nullptr;  // The variable v8_flags.

  void (*set_code_event_handler)(void* file_logger, int options, void (*)(const v8::CodeEvent*)) = nullptr;
  bool (*needs_positions)(Isolate*) = nullptr;
  bool (*add_listener)(void* logger, const void* listener) = nullptr;
  const char* (*deopt_reason_name)(uint32_t reason) = nullptr;
  AddGcCallback add_gc_prologue = nullptr;
  AddGcCallback add_gc_epilogue = nullptr;

  v8::HeapProfiler* (*heap_profiler)(Isolate*) = nullptr;
  decltype(v8::Engine::start_sampler) start_sampler = nullptr;
  decltype(v8::Engine::stop_sampler) stop_sampler = nullptr;
  decltype(v8::Engine::make_weak) make_weak = nullptr;
  NamedConstructor (*constructor_of)(Isolate*, Handle object) = nullptr;
  void* (*wrap_contents)(void* data, size_t size, v8::BufferSampler::Deleter, void* context,
                         bool is_shared) = nullptr;

  v8::HeapSnapshot* (*take_snapshot)(v8::HeapProfiler*, const void* options) = nullptr;
  decltype(v8::Engine::serialize_snapshot) serialize_snapshot = nullptr;
  decltype(v8::Engine::delete_snapshot) delete_snapshot = nullptr;
  decltype(v8::Engine::heap_statistics) heap_statistics = nullptr;

  // Offsets in an isolate. Each is in the machine code of a signature.
  struct Offsets {
    int heap = 0;
    int file_logger = 0;
    int logger = 0;
    int buffer_allocator = 0;
    int code_range_in_heap = 0;
    int detailed_positions = 0;
  } offsets;

  // Of the first byte of each flag that the adapter turns off, unless it is a constant in this build.
  std::map<std::string_view, int> flag_offsets;
};

// Sets the offsets for this version of V8, and returns the signatures that set the rest. Empty for a version
// that it does not know.
std::vector<Signature> signatures_of(unsigned major, unsigned minor, Functions& functions);

}  // namespace jitscope::deno
