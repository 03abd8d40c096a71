#include "v8/allocations/buffer_sampler.h"

#include <array>
#include <cstring>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "common/allocations.h"
#include "common/guard.h"
#include "common/patch.h"
#include "v8/engine/engine.h"

namespace jitscope::v8 {
namespace {

using runtimes::Patch;

// v8::ArrayBuffer::Allocator, of which each isolate has one.
struct Allocator {
  using Allocate = void* (*)(Allocator*, size_t size);
  struct Methods {
    std::array<const void*, 2> destructors;
    Allocate allocate;
    Allocate allocate_uninitialized;
    void (*free)(Allocator*, void* data, size_t size);
    void* (*reallocate)(Allocator*, void* data, size_t old_size, size_t size);  // Before V8 13.
    std::array<const void*, 10> others;
  };
  const Methods* methods;
};

struct VirtualTable {
  std::array<const void*, 2> type_info;
  Allocator::Methods methods;
};

using Deleter = BufferSampler::Deleter;

// Stands for V8's unique_ptr to a BackingStore, which we only pass on.
struct OwnedStore {
  std::unique_ptr<char> pointer;
};

struct Functions {
  Allocator* (*allocator_of)(Isolate*) = nullptr;
  void* (*data_of_store)(const void* store) = nullptr;
  Deleter empty_deleter = nullptr;
  // ArrayBuffer::NewBackingStore for memory that Node or an addon has allocated.
  OwnedStore (*adopt)(void* data, size_t size, Deleter, void* context) = nullptr;
};

struct Sample {
  BufferSampler* owner = nullptr;
  uint64_t size = 0;
  double probability = 0;
  uint64_t id = 0;  // 0 until it belongs to an ArrayBuffer.
};

// Contents can move to another thread, and be freed there.
struct Samples {
  std::mutex mutex;
  std::unordered_map<const void*, Sample> by_address;
};

Functions v8;
const Allocator::Methods* original = nullptr;
VirtualTable hooked;
thread_local BufferSampler* running = nullptr;
// Node makes stores that never become an ArrayBuffer, such as 64 KiB for each read from a socket.
thread_local bool is_bare_store = false;

Samples& samples() {
  static Samples& all = *new Samples;  // Workers can outlive static destructors.
  return all;
}

// Returns whether it was chosen.
bool note_birth(const void* data, size_t size, bool is_bare) {
  const double probability = running != nullptr && data != nullptr ? running->choose(size) : 0;
  if (probability == 0) return false;
  const void* frame = __builtin_frame_address(0);
  runtimes::guard([&] {
    Sample sample{running, size, probability};
    if (!is_bare) sample.id = running->report(data, size, probability, frame);
    const std::lock_guard lock(samples().mutex);
    samples().by_address[data] = sample;
    running->follow(data, sample.id);
  });
  return true;
}

void note_death(const void* data) {
  const std::lock_guard lock(samples().mutex);
  const auto entry = samples().by_address.extract(data);
  if (!entry.empty()) entry.mapped().owner->report_death(data);
}

template <Allocator::Allocate Allocator::Methods::*method>
void* on_allocate(Allocator* allocator, size_t size) {
  void* data = (original->*method)(allocator, size);
  note_birth(data, size, std::exchange(is_bare_store, false));
  return data;
}

void on_free(Allocator* allocator, void* data, size_t size) {
  note_death(data);
  original->free(allocator, data, size);
}

// Node shrinks a store that it has filled, before it makes the ArrayBuffer.
void* on_reallocate(Allocator* allocator, void* data, size_t old_size, size_t size) {
  note_death(data);
  BufferSampler* sampler = std::exchange(running, nullptr);  // It may call the other methods.
  void* moved = original->reallocate(allocator, data, old_size, size);
  running = sampler;
  note_birth(moved, size, true);
  return moved;
}

void on_new_store(const Patch::Arguments& arguments) { is_bare_store = arguments.after_result(1) != 0; }

void on_new_buffer(const Patch::Arguments& arguments) {
  const void* store = *reinterpret_cast<const void* const*>(arguments.registers[1]);
  if (running == nullptr || store == nullptr) return;
  const void* data = v8.data_of_store(store);
  const std::lock_guard lock(samples().mutex);
  const auto found = samples().by_address.find(data);
  if (found == samples().by_address.end() || found->second.id != 0) return;
  const void* frame = __builtin_frame_address(0);
  Sample& sample = found->second;
  sample.owner = running;
  runtimes::guard([&] {
    sample.id = running->report(data, sample.size, sample.probability, frame);
    running->follow(data, sample.id);
  });
}

struct Adoption {
  Deleter deleter;
  void* context;
};

void on_delete(void* data, size_t size, void* context) {
  const std::unique_ptr<Adoption> adoption(static_cast<Adoption*>(context));
  note_death(data);
  adoption->deleter(data, size, adoption->context);
}

void note_adoption(void* data, size_t size, Deleter& deleter, void*& context, bool is_bare) {
  if (deleter == nullptr || deleter == v8.empty_deleter || !note_birth(data, size, is_bare)) return;
  runtimes::guard([&] {
    context = new Adoption{deleter, context};
    deleter = on_delete;
  });
}

OwnedStore on_adopt(void* data, size_t size, Deleter deleter, void* context) {
  note_adoption(data, size, deleter, context, true);
  return v8.adopt(data, size, deleter, context);
}

bool patch_buffer_functions() {
  // Whoever has supplied the engine calls adopt().
  v8.allocator_of = reinterpret_cast<decltype(v8.allocator_of)>(engine().buffer_allocator);
  if (v8.allocator_of != nullptr) return true;
  const std::string buffer = "_ZN2v811ArrayBuffer";
  const std::string new_store = buffer + "15NewBackingStoreE";
  decltype(v8.adopt) adopt = nullptr;
  void* new_buffer = nullptr;
  if (!bind(v8.allocator_of, {"_ZN2v87Isolate23GetArrayBufferAllocatorEv"}) ||
      !bind(v8.data_of_store, {"_ZNK2v812BackingStore4DataEv"}) ||
      !bind(v8.empty_deleter, {"_ZN2v812BackingStore12EmptyDeleterEPvmS1_"}) ||
      !bind(adopt, {(new_store + "PvmPFvS1_mS1_ES1_").c_str()}) ||
      !bind(new_buffer, {(buffer + "3NewEPNS_7IsolateESt10shared_ptrINS_12BackingStoreEE").c_str()}) ||
      !Patch::listen(new_buffer, on_new_buffer) || !Patch::wrap(adopt, on_adopt, v8.adopt)) {
    return false;
  }
  for (const char* more : {"", "NS_30BackingStoreInitializationModeE",
                           "NS_30BackingStoreInitializationModeENS_25BackingStoreOnFailureModeE"}) {
    void* function = nullptr;
    if (bind(function, {(new_store + "PNS_7IsolateEm" + more).c_str()}) &&
        !Patch::listen(function, on_new_store))
      return false;
  }
  return true;
}

bool copy_methods() {
  original = v8.allocator_of(engine().current_isolate())->methods;
  std::memcpy(&hooked, reinterpret_cast<const char*>(original) - sizeof hooked.type_info, sizeof hooked);
  hooked.methods.allocate = on_allocate<&Allocator::Methods::allocate>;
  hooked.methods.allocate_uninitialized = on_allocate<&Allocator::Methods::allocate_uninitialized>;
  hooked.methods.free = on_free;
  if (engine().major < 13) hooked.methods.reallocate = on_reallocate;
  return true;
}

// Gives the current isolate's allocator our methods.
bool hook_allocator() {
  static const bool is_ready = BufferSampler::patch_engine() && copy_methods();
  if (!is_ready) return false;
  Allocator* allocator = v8.allocator_of(engine().current_isolate());
  if (allocator->methods == original) allocator->methods = &hooked.methods;
  return allocator->methods == &hooked.methods;
}

}  // namespace

bool BufferSampler::patch_engine() {
  static const bool is_patched = patch_buffer_functions();
  return is_patched;
}

void BufferSampler::adopt(void* data, size_t size, Deleter& deleter, void*& context) {
  note_adoption(data, size, deleter, context, false);
}

BufferSampler::BufferSampler(std::optional<uint32_t> heap) : heap_(heap) {
  if (!hook_allocator()) {
    jitscope_warn(
        "the contents of Buffers are not among the allocations: this V8 allocates them in a way that we do "
        "not know");
    return;
  }
  if (chooser_ != nullptr) running = this;
}

BufferSampler::~BufferSampler() { stop(runtimes::Outcome::alive); }

void BufferSampler::stop(runtimes::Outcome outcome) {
  if (running == this) running = nullptr;
  const std::lock_guard lock(samples().mutex);
  std::erase_if(samples().by_address, [&](const auto& entry) { return entry.second.owner == this; });
  survivors_.clear(outcome);
}

void BufferSampler::detach() {
  stop(runtimes::Outcome::alive);
  if (original == nullptr) return;
  Allocator* allocator = v8.allocator_of(engine().current_isolate());
  if (allocator->methods == &hooked.methods) allocator->methods = original;
}

uint64_t BufferSampler::report(const void* data, size_t size, double probability, const void* frame) {
  jitscope_allocation allocation{
      .struct_size = sizeof allocation,
      .probability = probability,
      .size = size,
      .address = reinterpret_cast<uint64_t>(data),
      .flags = heap_ ? JITSCOPE_IN_NURSERY : JITSCOPE_SPACE_UNKNOWN | JITSCOPE_NOT_FOLLOWED,
      .heap = heap_.value_or(0),
      .type = {.descriptive_name = runtimes::name("ArrayBuffer contents"), .coarse = JITSCOPE_COARSE_OTHER}};
  runtimes::start_stack_above(frame, allocation);
  uint64_t id = 0;
  jitscope_object_allocated(&allocation, &id);
  return id;
}

void BufferSampler::follow(const void* data, uint64_t id) {
  if (heap_) survivors_.add(id, {reinterpret_cast<uint64_t>(data)}, true);
}

void BufferSampler::report_death(const void* data) {
  survivors_.remove(reinterpret_cast<uint64_t>(data), runtimes::Outcome::freed);
}

// Contents go with their ArrayBuffer, which V8 promotes at its second minor collection or at a full one.
void BufferSampler::after_collection(bool is_full) {
  const std::lock_guard lock(samples().mutex);
  survivors_.sweep_young([&](Contents& contents) {
    return std::exchange(contents.has_survived, true) || is_full ? runtimes::ObjectState::old(contents.key)
                                                                 : runtimes::ObjectState::young();
  });
}

}  // namespace jitscope::v8
