#include "dart/engine/isolates.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <cstring>
#include <jitscope/jitscope.hpp>
#include <span>

#include "common/guard.h"
#include "dart/code/aot_snapshots.h"
#include "dart/heap_snapshots.h"
#include "dart/trace/trace_hooks.h"

namespace jitscope::dart {
namespace {

struct SdkPart {
  const char* uri;
  const char* name;
  std::atomic<IsolateGroup*> group;  // It lasts as long as the VM.
};

struct NamedIsolate {
  std::atomic<Isolate*> isolate;
  std::array<char, 88> label;  // Written before the isolate runs on any other thread.
};

std::array<SdkPart, 2> sdk_parts = {
    {{"kernel-service", kSdkCompilerName, nullptr}, {"vm-service", kSdkServiceName, nullptr}}};
std::array<NamedIsolate, 1024> isolates;
std::atomic<size_t> used_slots = 0;
std::atomic<bool> has_unnamed = false;
std::atomic<bool> has_main_ended = false;
IsolateCallbacks embedder;

struct Creation {
  bool is_under_way = false;
  SdkPart* sdk_part = nullptr;
};

__attribute__((tls_model("initial-exec"))) thread_local Creation creation;
__attribute__((tls_model("initial-exec"))) thread_local const Isolate* held_isolate = nullptr;

NamedIsolate* find(const Isolate* isolate) {
  for (NamedIsolate& entry : std::span(isolates).first(used_slots)) {
    if (entry.isolate == isolate) return &entry;
  }
  return nullptr;
}

void name_isolate(Isolate* isolate, std::string_view name) {
  constexpr size_t kMaxSize = 76;
  for (size_t i = 0; i < isolates.size(); ++i) {
    if (Isolate* none = nullptr; !isolates[i].isolate.compare_exchange_strong(none, isolate)) continue;
    std::snprintf(isolates[i].label.data(), isolates[i].label.size(), "[isolate %.*s]",
                  static_cast<int>(std::min(name.size(), kMaxSize)), name.data());
    for (size_t used = used_slots; used <= i && !used_slots.compare_exchange_weak(used, i + 1);) {
    }
    return;
  }
  has_unnamed = true;
}

Isolate* create_group(const char* uri, const char* name, const char* package_root, const char* package_config,
                      void* flags, void* data, char** error) {
  creation.is_under_way = true;
  for (SdkPart& part : sdk_parts) {
    if (uri != nullptr && std::strcmp(uri, part.uri) == 0) creation.sdk_part = &part;
  }
  Isolate* isolate = embedder.create_group(uri, name, package_root, package_config, flags, data, error);
  if (isolate == nullptr && creation.sdk_part != nullptr) creation.sdk_part->group = nullptr;
  if (isolate != nullptr && creation.sdk_part == nullptr) {
    name_isolate(isolate, name != nullptr ? name : "");
    if (vm().is_precompiled()) runtimes::guard(announce_snapshots);
  }
  creation = {};
  return isolate;
}

bool initialize_isolate(void** data, char** error) {
  creation.is_under_way = true;
  vm().enter_scope();
  const char* description = "";  // As in (1234) 'name'.
  vm().string_to_text(vm().debug_name(), &description);
  std::string_view name = description;
  if (const size_t start = name.find('\'') + 1; start > 0)
    name = name.substr(start, name.rfind('\'') - start);
  name_isolate(vm().current_isolate(), name);
  vm().exit_scope();
  creation = {};
  return embedder.initialize_isolate(data, error);
}

void shutdown_isolate(void* group_data, void* data) {
  if (is_snapshot_thread()) return;
  if (find(vm().current_isolate()) == nullptr && sdk_part_of_thread() == nullptr && !has_unnamed) {
    has_main_ended = true;
    finish_heap_trace();
    runtimes::guard(before_main_ends);
  }
  if (embedder.shutdown_isolate != nullptr) embedder.shutdown_isolate(group_data, data);
  if (NamedIsolate* entry = find(vm().current_isolate())) entry->isolate = nullptr;
}

const char* label_of_thread() {
  if (const char* sdk_part = sdk_part_of_thread()) return sdk_part;
  const Isolate* isolate = held_isolate != nullptr ? held_isolate : vm().current_isolate();
  if (isolate == nullptr || creation.is_under_way) return nullptr;
  if (const NamedIsolate* entry = find(isolate)) return entry->label.data();
  return has_unnamed ? nullptr : "[isolate main]";  // The embedder makes that one without a callback.
}

void name_stack(jitscope_stack* stack) {
  const char* label = stack->is_own_thread != 0 ? label_of_thread() : nullptr;
  if (label == nullptr) return;
  const jitscope_named_frame frame{.struct_size = sizeof frame,
                                   .stack_address = UINT64_MAX,
                                   .kind = JITSCOPE_CODE_STUB,
                                   .function = {text(label)}};
  stack->add_frame(stack, &frame);
}

}  // namespace

const char* sdk_part_of_thread() {
  IsolateGroup* group = vm().current_group();
  if (SdkPart* created = creation.sdk_part) {
    if (group != nullptr) created->group = group;
    return created->name;
  }
  for (const SdkPart& part : sdk_parts) {
    if (group != nullptr && part.group == group) return part.name;
  }
  return nullptr;
}

bool is_shutting_down() { return has_main_ended; }

void hold_isolate(bool is_held) { held_isolate = is_held ? vm().current_isolate() : nullptr; }

void follow_isolates(IsolateCallbacks& callbacks) {
  embedder = callbacks;
  if (callbacks.create_group != nullptr) callbacks.create_group = create_group;
  if (callbacks.initialize_isolate != nullptr) callbacks.initialize_isolate = initialize_isolate;
  callbacks.shutdown_isolate = shutdown_isolate;
  jitscope_set_stack_hook(name_stack);
}

}  // namespace jitscope::dart
