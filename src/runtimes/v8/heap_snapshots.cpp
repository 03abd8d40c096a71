#include "v8/heap_snapshots.h"

#include <array>
#include <utility>

#include "common/guard.h"
#include "common/snapshot.h"

namespace jitscope::v8 {
namespace {

// V8 builds its whole graph in memory, at about this many times the size of the heap.
constexpr uint64_t kMemoryFactor = 13;

// The virtual functions of v8::OutputStream, in its order. V8 does not destroy it.
class OutputStream {
 public:
  explicit OutputStream(runtimes::Snapshot& snapshot) : snapshot_(snapshot) {}
  OutputStream(const OutputStream&) = delete;
  OutputStream& operator=(const OutputStream&) = delete;

  virtual ~OutputStream() = default;
  virtual void end() {}
  virtual int chunk_size() { return 64 << 10; }
  virtual int write(char* data, int size) {
    snapshot_.bytes(data, size);
    return snapshot_ ? 0 : 1;
  }

 private:
  runtimes::Snapshot& snapshot_;
};

struct IsolateSnapshots {
  NapiEnv* env;
  Environment* node;
  uint32_t flags;
  Isolate* isolate = engine().current_isolate();
  bool is_due_at_exit = jitscope_wants_snapshot_at_exit() != 0;
  runtimes::SnapshotTarget target{[this] { engine().interrupt_node(node, on_interrupt, nullptr); }};

  static void on_interrupt(void* data);

  void take() const {
    const Engine& v8 = engine();
    constexpr size_t kUsedSize = 4;
    std::array<size_t, 64> statistics{};
    v8.heap_statistics(isolate, statistics.data());
    runtimes::Snapshot snapshot(flags, kMemoryFactor * statistics[kUsedSize]);
    NapiScope* scope = nullptr;
    if (!snapshot || v8.open_scope(env, &scope) != 0) return snapshot.fail("V8 is shutting down");
    if (HeapSnapshot* taken = v8.take_snapshot(v8.heap_profiler(isolate), nullptr, nullptr, true, false)) {
      OutputStream stream(snapshot);
      v8.serialize_snapshot(taken, &stream, 0);
      v8.delete_snapshot(taken);
    } else {
      snapshot.fail("V8 refused");
    }
    v8.close_scope(env, scope);
  }

  void take_at_exit() {
    if (std::exchange(is_due_at_exit, false)) runtimes::guard([&] { take(); });
  }
};

thread_local IsolateSnapshots* current = nullptr;

void IsolateSnapshots::on_interrupt(void* /*data*/) {
  if (current != nullptr) current->target.serve([] { current->take(); });
}

// process.exit() and an uncaught exception free no environment.
void on_exit(void* /*data*/) {
  if (current != nullptr) current->take_at_exit();
}

}  // namespace

void offer_snapshots(NapiEnv* env, Environment* node, bool is_secondary) {
  if (!engine().has_snapshots) return;
  current = new IsolateSnapshots{env, node,
                                 JITSCOPE_SNAPSHOT_BYTES | (is_secondary ? JITSCOPE_SNAPSHOT_SECONDARY : 0)};
  jitscope_set_snapshot_hook(runtimes::SnapshotTarget::ask_all);
  if (current->is_due_at_exit) engine().at_exit(node, on_exit, nullptr);
}

void end_snapshots() {
  on_exit(nullptr);
  delete std::exchange(current, nullptr);
}

}  // namespace jitscope::v8
