#include "v8/snapshots/heap_snapshots.h"

#include <algorithm>
#include <array>
#include <utility>

#include "common/guard.h"
#include "common/snapshot.h"
#include "v8/snapshots/module_scopes.h"

namespace jitscope::v8 {
namespace {

// V8 builds its whole graph in memory, at about this many times the size of the heap.
constexpr uint64_t kMemoryFactor = 13;

constexpr int kFullCollections = 4;  // A v8::GCType.

uint64_t used_bytes(Isolate* isolate) {
  constexpr size_t kUsedSize = 4;
  std::array<size_t, 64> statistics{};
  engine().heap_statistics(isolate, statistics.data());
  return statistics[kUsedSize];
}

// Before V8 13, a snapshot leaves out the characters of external strings. This is a
// v8::ExternalResourceVisitor, which V8 does not destroy.
class ExternalStrings {
 public:
  // Pairs of an id in the snapshot that was just taken and a size, with commas between them.
  static std::string list(Isolate* isolate) {
    ExternalStrings visitor(engine().heap_profiler(isolate));
    void (*visit_all)(Isolate*, ExternalStrings*) = nullptr;
    if (bind(visit_all, {"_ZN2v87Isolate22VisitExternalResourcesEPNS_23ExternalResourceVisitorE"}) &&
        bind(visitor.id_of_, {"_ZN2v812HeapProfiler11GetObjectIdENS_5LocalINS_5ValueEEE"}) &&
        bind(visitor.length_of_, {"_ZNK2v86String6LengthEv"}) &&
        bind(visitor.is_one_byte_, {"_ZNK2v86String9IsOneByteEv"}))
      visit_all(isolate, &visitor);
    return std::move(visitor.list_);
  }

  ExternalStrings(const ExternalStrings&) = delete;
  ExternalStrings& operator=(const ExternalStrings&) = delete;

  virtual ~ExternalStrings() = default;
  virtual void visit(Handle string) {
    const int64_t bytes = int64_t{length_of_(string)} * (is_one_byte_(string) ? 1 : 2);
    runtimes::guard([&] {
      list_ += (list_.empty() ? "" : ",") + std::to_string(id_of_(profiler_, string)) + ',' +
               std::to_string(bytes);
    });
  }

 private:
  explicit ExternalStrings(HeapProfiler* profiler) : profiler_(profiler) {}

  HeapProfiler* profiler_;
  uint32_t (*id_of_)(HeapProfiler*, Handle) = nullptr;
  int (*length_of_)(Handle) = nullptr;
  bool (*is_one_byte_)(Handle) = nullptr;
  std::string list_;
};

// The virtual functions of v8::OutputStream, in its order. V8 does not destroy it.
class OutputStream {
 public:
  // `start` takes the place of V8's opening brace.
  OutputStream(runtimes::Snapshot& snapshot, const std::string& start) : snapshot_(snapshot) {
    snapshot_.bytes(start.data(), start.size());
  }
  OutputStream(const OutputStream&) = delete;
  OutputStream& operator=(const OutputStream&) = delete;

  virtual ~OutputStream() = default;
  virtual void end() {}
  virtual int chunk_size() { return 64 << 10; }
  virtual int write(char* data, int size) {
    const int skipped = std::exchange(is_at_brace_, false) ? 1 : 0;
    snapshot_.bytes(data + skipped, size - skipped);
    return snapshot_ ? 0 : 1;
  }

 private:
  runtimes::Snapshot& snapshot_;
  bool is_at_brace_ = true;
};

std::string member(const std::string& key, const std::string& numbers) {
  return '"' + key + "\":[" + numbers + "],";
}

struct IsolateSnapshots {
  NapiEnv* env;
  Environment* node;
  uint32_t flags;
  Isolate* isolate = engine().current_isolate();
  bool is_due_at_exit = jitscope_wants_snapshot_at_exit() != 0;
  bool has_taken = false;
  uint64_t peak_bytes = 0;  // After any full collection.
  std::unique_ptr<ModuleScopes> scopes;
  runtimes::SnapshotTarget target{[this] { engine().interrupt_node(node, on_interrupt, nullptr); }};

  static void on_interrupt(void* data);

  // `extras` has members for the JSON, each with a comma after it. docs/format.md lists them.
  void take(const std::string& extras = "") {
    const Engine& v8 = engine();
    runtimes::Snapshot snapshot(flags, kMemoryFactor * used_bytes(isolate));
    NapiScope* scope = nullptr;
    if (!snapshot || v8.open_scope(env, &scope) != 0) return snapshot.fail("V8 is shutting down");
    has_taken = true;
    if (HeapSnapshot* taken = v8.take_snapshot(v8.heap_profiler(isolate), nullptr, nullptr, true, false)) {
      OutputStream stream(snapshot,
                          '{' + extras + member("jitscope_external_strings", ExternalStrings::list(isolate)));
      v8.serialize_snapshot(taken, &stream, 0);
      v8.delete_snapshot(taken);
    } else {
      snapshot.fail("V8 refused");
    }
    v8.close_scope(env, scope);
  }

  void take_at_exit() {
    if (!std::exchange(is_due_at_exit, false)) return;
    runtimes::guard([&] {
      if (scopes) scopes->hold();
      take(member("jitscope_peak_bytes", std::to_string(peak_bytes)) +
           member("jitscope_lost_scopes", scopes && scopes->has_lost_main_scope() ? "1" : "0"));
    });
    scopes.reset();
  }
};

thread_local IsolateSnapshots* current = nullptr;

void IsolateSnapshots::on_interrupt(void* /*data*/) {
  if (current != nullptr) current->target.serve([] { current->take(); });
}

void after_full_collection(Isolate* isolate, int /*type*/, int /*flags*/) {
  if (current != nullptr) current->peak_bytes = std::max(current->peak_bytes, used_bytes(isolate));
}

// process.exit() and an uncaught exception free no environment.
void on_exit(void* /*data*/) {
  if (current != nullptr) current->take_at_exit();
}

}  // namespace

void offer_snapshots(NapiEnv* env, Environment* node, bool is_secondary, bool follows_scopes) {
  if (!engine().has_snapshots) return;
  current = new IsolateSnapshots{env, node,
                                 JITSCOPE_SNAPSHOT_BYTES | (is_secondary ? JITSCOPE_SNAPSHOT_SECONDARY : 0)};
  jitscope_set_snapshot_hook(runtimes::SnapshotTarget::ask_all);
  if (!current->is_due_at_exit) return;
  // Node cannot forget such a function, so a later attach must not add another.
  static thread_local const Environment* registered = nullptr;
  if (std::exchange(registered, node) != node && engine().at_exit != nullptr)
    engine().at_exit(node, on_exit, nullptr);
  engine().add_gc_epilogue(current->isolate, after_full_collection, kFullCollections);
  if (follows_scopes) current->scopes = ModuleScopes::follow(env);
}

void end_snapshots() {
  on_exit(nullptr);
  delete std::exchange(current, nullptr);
}

void withdraw_snapshots() {
  const std::unique_ptr<IsolateSnapshots> ended(std::exchange(current, nullptr));
  if (!ended) return;
  if (ended->is_due_at_exit) engine().remove_gc_epilogue(ended->isolate, after_full_collection);
  // After a snapshot, V8 keeps an id for each object, and every collection updates that table.
  void (*clear_ids)(HeapProfiler*) = nullptr;
  if (ended->has_taken && bind(clear_ids, {"_ZN2v812HeapProfiler14ClearObjectIdsEv"}))
    clear_ids(engine().heap_profiler(ended->isolate));
}

}  // namespace jitscope::v8
