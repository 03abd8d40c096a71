#pragma once

// The heap tracer's state for one thread: its roots, and whether it is in managed or native code.

#include <sys/types.h>
#include <ucontext.h>

#include <atomic>

#include "common/trace/roots.h"
#include "mono/objects/object_types.h"

namespace jitscope::mono {

using runtimes::MappedVector;
using runtimes::ObjectId;
using runtimes::RootCounts;
using runtimes::RootStack;
using runtimes::ShadowHeap;

enum class Passage : uint8_t { to_managed, to_native, to_runtime };

// A thread that has run managed code or allocated. The tracer's lock guards all members but the atomics.
//
// A thread "rests" while it waits for that lock or holds it. Its roots can be read while it rests, and while
// a signal has it stopped. A thread is "parked" while it is in native code, and keeps the roots that it had
// on entry.
class Mutator {
 public:
  // Null if the calling thread has none.
  static Mutator* current();

  // For the calling thread.
  Mutator();
  Mutator(const Mutator&) = delete;
  Mutator& operator=(const Mutator&) = delete;
  ~Mutator();

  // Marks the thread as resting, with its callee-saved registers at `registers` on its stack. Pass null when
  // it continues.
  void rest_at(const uint64_t* registers) { rest_.store(registers); }

  // Hides the stack below `registers` from a scan by signal, because the tracer's own words are not roots.
  // Null ends that. Returns the previous value.
  const uint64_t* show_only(const uint64_t* registers) { return shown_.exchange(registers); }

  // How far down from `top` its stack is safe to touch.
  size_t words_below(const uint64_t* top) const {
    return top > stack_start_ && top < stack_end_ ? top - stack_start_ : 0;
  }

  // Call it once it has the lock.
  void note_progress() { is_current_ = false; }

  bool has_managed_frames() const { return !levels_.empty(); }
  bool is_parked() const { return levels_.empty() || levels_.back().passage != Passage::to_managed; }

  // `method` is the wrapper that it passes through, the one that it compiles, or null for a wait.
  void enter(MonoMethod* method, Passage passage, ShadowHeap& heap, RootCounts& counts);
  void leave(MonoMethod* method, Passage passage, ShadowHeap& heap, RootCounts& counts);

  // Mono's runtime keeps its own references to objects there.
  void set_handle_stack(const void* stack) { handle_stack_ = stack; }
  const void* handle_stack() const { return handle_stack_; }

  struct Words {
    std::span<const uint64_t> stack;
    std::span<const uint64_t> registers;
  };

  // Empty if they cannot be read now.
  Words readable_words() const;

  // These two do not call malloc. The second reads memory afresh where it can.
  void update(RootCounts& counts);
  void list_roots(const ShadowHeap& heap, MappedVector<uint64_t>& roots);

  void follow_collection(RootCounts& counts);
  void drop_all(ShadowHeap& heap, RootCounts& counts);

  ObjectTypes types;  // Only for the thread itself, which needs no lock for it.

 private:
  friend class StoppedWorld;

  struct Level {
    MonoMethod* method;
    Passage passage;
    std::vector<uint64_t> exposed;
  };

  std::span<const uint64_t> copy_handles();
  void expose_buffers(ShadowHeap& heap);
  void pop_level(ShadowHeap& heap);

  pid_t tid_;
  const uint64_t* stack_start_ = nullptr;
  const uint64_t* stack_end_ = nullptr;
  const void* handle_stack_ = nullptr;
  std::vector<Level> levels_;

  std::atomic<const uint64_t*> rest_ = nullptr;
  std::atomic<const uint64_t*> shown_ = nullptr;
  std::atomic<const ucontext_t*> interrupted_at_ = nullptr;  // The signal handler sets these three.
  std::atomic<uint32_t> answered_phase_ = 0;
  std::atomic<bool> is_in_handler_ = false;
  const ucontext_t* stopped_at_ = nullptr;
  bool is_asked_ = false;
  bool is_current_ = false;  // It has not run since its roots were read.

  RootStack stack_;
  RootStack registers_;
  RootStack handles_;
  MappedVector<uint64_t> handle_words_;
};

// The pages at which native code could write into an object that `address` is in. Those between are never
// protected, or hold references.
std::array<uint64_t, 2> buffer_pages(const ShadowHeap::Object& object, uint64_t address);

}  // namespace jitscope::mono
