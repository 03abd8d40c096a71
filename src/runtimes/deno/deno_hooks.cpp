#include "deno/deno_hooks.h"

#include <jitscope/jitscope.h>
#include <unistd.h>

#include <cstdlib>
#include <set>
#include <utility>
#include <vector>

#include "common/allocations.h"
#include "common/guard.h"
#include "common/imports.h"
#include "common/patch.h"
#include "deno/engine.h"
#include "v8/engine/engine_setup.h"
#include "v8/isolate_agent.h"
#include "v8/snapshots/heap_snapshots.h"

namespace jitscope::deno {
namespace {

using runtimes::Patch;

// The isolate that is recorded on one thread.
class RecordedIsolate {
 public:
  RecordedIsolate(const v8::Layout* layout, Handle context) : agent_(layout) {
    hold(context);
    agent_.begin_program(env_of(agent_.isolate()));
    v8::offer_snapshots(env_of(agent_.isolate()), environment_of(agent_.isolate()), gettid() != getpid(),
                        false);
  }
  RecordedIsolate(const RecordedIsolate&) = delete;
  RecordedIsolate& operator=(const RecordedIsolate&) = delete;

  ~RecordedIsolate() {
    v8::end_snapshots();
    for (Tagged* handle : held_) functions().dispose_global(handle);
  }

  bool is_current() const { return agent_.isolate() == functions().current_isolate(); }

  // Returns whether this store ends the isolate. Deno also stores null in slots that it has never filled.
  bool note_store(Handle context, int index, const void* value) {
    if (*context != *held_.front()) return false;
    if (value != nullptr) filled_slots_.insert(index);
    return value == nullptr && filled_slots_.contains(index);
  }

  void hold(Handle object) { held_.push_back(functions().globalize(agent_.isolate(), *object)); }

 private:
  v8::IsolateAgent agent_;
  std::vector<Tagged*> held_;  // The first context, and then modules.
  std::set<int> filled_slots_;
};

// It stays as it is at exit(), where V8 may still call the agent.
thread_local RecordedIsolate* recorded = nullptr;

decltype(Functions::set_context_slot) set_context_slot = nullptr;
decltype(Functions::wrap_contents) wrap_contents = nullptr;

void begin_isolate(Handle context) {
  // The instance types can be read only once V8 is initialised.
  static const v8::Layout* const layout = v8::describe_code();
  if (layout != nullptr) v8::prepare_engine();
  recorded = new RecordedIsolate(layout, context);
}

void on_context_slot(Handle context, int index, void* value, int tag) {
  runtimes::guard([&] {
    if (recorded == nullptr && value != nullptr && jitscope_is_recording() != 0) begin_isolate(context);
    if (recorded == nullptr) return;
    if (!recorded->is_current()) {
      jitscope_warn("some JavaScript is not named: one of Deno's threads has two isolates at once");
    } else if (recorded->note_store(context, index, value)) {
      delete std::exchange(recorded, nullptr);
    }
  });
  set_context_slot(context, index, value, tag);
}

// Deno keeps each module until just before it clears the slot. The last snapshot must still see them.
void before_evaluate(const Patch::Arguments& arguments) {
  if (recorded != nullptr && recorded->is_current())
    runtimes::guard([&] { recorded->hold(reinterpret_cast<Handle>(arguments.registers[0])); });
}

// Deno.exit() ends no isolate. An atexit function would run after Rust has destroyed the thread's variables,
// which the finalizers of a collection may need.
[[noreturn]] void on_exit(int status) {
  if (recorded != nullptr && recorded->is_current()) v8::end_snapshots();
  std::exit(status);
}

void* on_wrap_contents(void* data, size_t size, v8::BufferSampler::Deleter deleter, void* context,
                       bool is_shared) {
  v8::BufferSampler::adopt(data, size, deleter, context);
  return wrap_contents(data, size, deleter, context, is_shared);
}

// Otherwise functions from Deno's code cache, which holds the top level of every module, would have no lines.
bool always_needs_positions(Isolate* /*isolate*/) { return true; }

}  // namespace

bool hook_deno() {
  const Functions& v8 = functions();
  if (jitscope_wants_snapshot_at_exit() != 0) {
    if (!Patch::listen(v8.evaluate_module, before_evaluate)) return false;
    runtimes::replace_import(v8.evaluate_module, "exit", on_exit);
  }
  if (runtimes::wanted_sampling()) {
    if (!Patch::wrap(v8.wrap_contents, on_wrap_contents, wrap_contents)) return false;
  }
  return Patch().apply(v8.needs_positions, always_needs_positions) &&
         Patch::wrap(v8.set_context_slot, on_context_slot, set_context_slot);
}

}  // namespace jitscope::deno
