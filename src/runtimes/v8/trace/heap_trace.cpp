#include "v8/trace/heap_trace.h"

#include <algorithm>
#include <mutex>

#include "common/heap_trace.h"
#include "common/patch.h"
#include "v8/engine/command_line.h"
#include "v8/engine/generations.h"
#include "v8/trace/quiet_counters.h"
#include "v8/trace/traced_isolate.h"

namespace jitscope::v8 {
namespace {

using runtimes::Patch;

// v8::GCType.
constexpr int kScavenges = 1;
constexpr int kYoungMarkings = 2;
constexpr int kFullMarkings = 4;

// Passes V8's events on, and ends the trace if that fails.
class Tracker final : public AllocationTracker {
 public:
  void on_allocation(uint64_t address, int size) override {
    const void* frame = __builtin_frame_address(0);
    run([&] {
      check_flags();
      isolate->allocated(address, size, frame);
    });
  }
  void on_move(uint64_t from, uint64_t to, int /*size*/) override {
    const std::lock_guard lock(move_mutex);
    run([&] { isolate->moved(from, to); });
  }
  void on_resize(uint64_t address, int size) override {
    run([&] { isolate->shrunk(address, size); });
  }

  template <class Body>
  void run(Body body) {
    try {
      if (isolate) body();
    } catch (const runtimes::HeapTracer::Stop& stop) {
      end(stop.reason);
    } catch (const std::bad_alloc&) {
      end("out of memory");
    }
  }

  void check_flags() const {
    if (std::ranges::any_of(flags, [](const FlagValue& flag) { return *flag.byte != 0; }))
      throw runtimes::HeapTracer::Stop{
          "the program has turned on a compiler or a feature of the collector that must be off"};
  }

  void end(const char* reason);

  std::unique_ptr<TracedIsolate> isolate;
  std::mutex move_mutex;  // The collector's threads report moves, while the program waits.
  std::vector<FlagValue> flags;
  Isolate* owner = nullptr;
  void* heap = nullptr;  // V8's.
};

const Internals* internals = nullptr;
Tracker& tracker = *new Tracker;  // V8 may call it after static destructors.

void Tracker::end(const char* reason) {
  isolate.reset();
  runtimes::end_heap_trace(reason);
  restore_counters();
  // V8 may be going through its list of trackers now.
  engine().request_interrupt(
      owner, [](Isolate*, void*) { internals->remove_tracker(tracker.heap, &tracker); }, nullptr);
}

bool is_for_traced_heap(const Patch::Arguments& call) {
  return call.registers[0] == reinterpret_cast<uint64_t>(tracker.heap);
}

void before_collect(const Patch::Arguments& call) {
  if (!is_for_traced_heap(call)) return;
  tracker.run([] {
    tracker.check_flags();
    tracker.isolate->before_collection();
  });
}

void before_shrink(const Patch::Arguments& call) {
  if (is_for_traced_heap(call))
    tracker.on_resize(Object(call.registers[1]).address(), static_cast<int>(call.registers[3]));
}

void after_collect(Isolate* /*isolate*/, int type, int /*flags*/) {
  tracker.run([&] { tracker.isolate->after_collection(type == kScavenges, type == kFullMarkings); });
}

std::vector<Flag> flags_against_tracing() {
  const unsigned major = engine().major;
  std::vector<Flag> flags = {
      // Compiled code holds references that we cannot see, and compilers allocate on other threads.
      {"turbofan"},
      {"maglev"},
      {"sparkplug"},
      // The collector must change the heap only while it stops the program.
      {"incremental-marking"},
      {"concurrent-marking"},
      {"concurrent-sweeping"},
      // A scavenge would change references in dead objects, to bypass strings that only lead to others.
      {"shortcut-strings-with-stack"},
      {"minor-gc-task"},
      // These two go by counters; see quiet_counters.h.
      {"flush-bytecode"},
      {"lazy-feedback-allocation"}};
  if (major >= 13)
    flags.insert(flags.end(),
                 {{"scavenger-conservative-object-pinning"}, {"scavenger-precise-object-pinning"}});
  return flags;
}

}  // namespace

std::vector<Flag> prepare_heap_trace() {
  if (jitscope_wants_heap_trace(nullptr) != JITSCOPE_OK || supplied_symbols() != nullptr) return {};
  const CommandLine command = CommandLine::of_this_process();
  if (command.is_package_manager) return {};
  const Internals* v8 = Internals::find();
  if (v8 == nullptr || !can_turn_off_quietly() || !engine().has_sampler || !engine().has_snapshots ||
      !has_object_types()) {
    runtimes::refuse_heap_trace("this Node lacks symbols that the tracer needs, as a stripped build does");
  } else if (command.shares_heap) {
    runtimes::refuse_heap_trace("a V8 option makes the threads of this Node share a heap");
  } else if (!Patch::while_running([&] {
               return IsolateRoots::patch_engine(*v8) && Patch::listen(v8->collect, before_collect) &&
                      Patch::listen(v8->select_coverage,
                                    [](const Patch::Arguments&) { restore_counters(); }) &&
                      Patch::listen(reinterpret_cast<void*>(v8->shrink), before_shrink);
             })) {
    runtimes::refuse_heap_trace("this build of V8 cannot be patched");
  } else {
    internals = v8;
    return flags_against_tracing();
  }
  return {};
}

void keep_flags_off(std::vector<FlagValue> flags) { tracker.flags = std::move(flags); }

bool is_heap_traced() { return internals != nullptr; }

void start_heap_trace(Environment* node, NapiEnv* env, const Layout& layout) {
  if (tracker.heap != nullptr)
    return void(jitscope_warn("exact lifetimes leave out the objects of worker threads"));
  tracker.heap = internals->walks.current_heap();
  const Engine& v8 = engine();
  tracker.owner = v8.current_isolate();
  jitscope_trace_request request{.struct_size = sizeof request};
  if (jitscope_wants_heap_trace(&request) != JITSCOPE_OK) return;
  constexpr size_t kScratchLength = 16;
  constexpr int kElements = 16;
  Handle array = nullptr;
  if (v8.create_array(env, kScratchLength, &array) != 0 || !find_page_flags(Object(*array)))
    return runtimes::refuse_heap_trace("this V8 has no young generation that we recognise");
  if (!runtimes::begin_heap_trace(request)) return;
  jitscope_warn(
      "for exact lifetimes, V8's compilers (Sparkplug, Maglev, TurboFan), its concurrent and "
      "incremental collection, and bytecode flushing were turned off. So the program ran slower, and made "
      "objects that escape analysis would have removed");
  runtimes::WriteGuard::install();
  tracker.isolate =
      std::make_unique<TracedIsolate>(*internals, layout, env, request, Object(*array).field(kElements));
  internals->add_tracker(tracker.heap, &tracker);
  v8.add_gc_epilogue(tracker.owner, after_collect, kScavenges | kYoungMarkings | kFullMarkings);
  // process.exit() and an uncaught exception free no environment.
  v8.at_exit(
      node, [](void* /*data*/) { finish_heap_trace(); }, nullptr);
  tracker.run([] { tracker.isolate->adopt_heap(); });
}

void finish_heap_trace() {
  if (!is_heap_traced() || engine().current_isolate() != tracker.owner) return;
  tracker.run([] {
    tracker.isolate->find_last_changes();
    tracker.end(nullptr);
  });
}

}  // namespace jitscope::v8
