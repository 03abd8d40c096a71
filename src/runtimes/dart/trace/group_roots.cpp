#include "dart/trace/group_roots.h"

#include <utility>

namespace jitscope::dart {
namespace {

struct {
  void (*visit_isolate)(Isolate*, PointerVisitor*);
  void (*visit_thread)(Thread*, PointerVisitor*, int skips_checks);
} unlisted;

// While `update` visits a group, its isolates and threads are only listed.
struct Members {
  std::vector<Isolate*>& isolates;
  std::vector<Thread*>& threads;
};
thread_local Members* members = nullptr;

void visit_isolate(Isolate* isolate, PointerVisitor* visitor) {
  members != nullptr ? members->isolates.push_back(isolate) : unlisted.visit_isolate(isolate, visitor);
}

void visit_thread(Thread* thread, PointerVisitor* visitor, int skips_checks) {
  members != nullptr ? members->threads.push_back(thread)
                     : unlisted.visit_thread(thread, visitor, skips_checks);
}

}  // namespace

class GroupRoots::Reader final : public PointerVisitor {
 public:
  Reader(GroupRoots& roots, runtimes::RootCounts& counts)
      : PointerVisitor(roots.group_), roots_(roots), counts_(counts) {}

  // The roots of the members come after those of the group itself.
  void read() {
    roots_.words_.clear();
    roots_.isolates_.clear();
    roots_.threads_.clear();
    Members listed{roots_.isolates_, roots_.threads_};
    members = &listed;
    collector().visit_roots(roots_.group_, this, 1);
    members = nullptr;
    for (Isolate* isolate : roots_.isolates_) unlisted.visit_isolate(isolate, this);
    for (Thread* thread : roots_.threads_) read_thread(thread);

    roots_.scattered_.update(roots_.words_, counts_, true);
    for (size_t i = table_count_; i < roots_.tables_.size(); ++i) roots_.tables_[i].update({}, counts_);
  }

 private:
  // The VM visits no frames of a thread without an exit frame.
  void read_thread(Thread* thread) {
    if (thread != current_thread()) return unlisted.visit_thread(thread, this, 1);
    auto& exit_frame = member<uint64_t>(thread, collector().exit_frame);
    const uint64_t saved = std::exchange(exit_frame, 0);
    unlisted.visit_thread(thread, this, 1);
    exit_frame = saved;
  }

  // Classes, and the constants with which the statics of a new isolate start.
  bool is_vms_own(std::span<const Object> table) const {
    return members != nullptr &&
           table.data() != member<Object*>(current_thread(), collector().shared_statics) &&
           (kind_of_root() == "class table" || kind_of_root() == "static fields table");
  }

  void visit(std::span<const Object> slots) override {
    constexpr size_t kTableSize = 64;
    if (slots.size() < kTableSize) {
      for (const Object word : slots) roots_.words_.push_back(word);
    } else if (!is_vms_own(slots)) {
      if (table_count_ == roots_.tables_.size()) roots_.tables_.emplace_back();
      roots_.tables_[table_count_++].update(slots, counts_, true);
    }
  }

  GroupRoots& roots_;
  runtimes::RootCounts& counts_;
  size_t table_count_ = 0;
};

bool GroupRoots::prepare(const VmSymbols& symbols) {
  return wrap(symbols, "dart::Isolate::VisitObjectPointers", visit_isolate, unlisted.visit_isolate) &&
         wrap(symbols, "dart::Thread::VisitObjectPointers", visit_thread, unlisted.visit_thread);
}

void GroupRoots::update(runtimes::RootCounts& counts) {
  Reader(*this, counts).read();
  own_frames_.update(group_, counts);
}

void GroupRoots::follow_collection(runtimes::RootCounts& counts) {
  own_frames_.follow_collection(counts);
  scattered_.follow_collection(counts);
  for (runtimes::RootStack& table : tables_) table.follow_collection(counts);
}

void GroupRoots::list(runtimes::MappedVector<uint64_t>& words) const {
  SlotVisitor visitor(
      group_, [&](std::span<const Object> slots) { words.insert(words.end(), slots.begin(), slots.end()); });
  collector().visit_roots(group_, &visitor, 1);
}

}  // namespace jitscope::dart
