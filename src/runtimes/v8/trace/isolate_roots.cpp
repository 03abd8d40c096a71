#include "v8/trace/isolate_roots.h"

#include <algorithm>
#include <utility>

#include "common/patch.h"
#include "common/trace/heap_tracer.h"

namespace jitscope::v8 {
namespace {

using runtimes::Patch;
using runtimes::RootCounts;
using Roots = std::span<const Tagged>;

// A global handle is four words, one byte of which is its index in its block. The links between blocks follow
// the handles.
constexpr size_t kHandleWords = 4;
constexpr size_t kHandleIndexByte = 10;
constexpr size_t kHandleBlockWords = 256 * kHandleWords + 5;

// Calls `see(roots)`.
template <class See>
class Visitor : public RootVisitor {
 public:
  explicit Visitor(See see) : see_(see) {}
  void visit(int /*kind*/, const char* /*description*/, const Tagged* start, const Tagged* end) override {
    see_(Roots(start, end));
  }
  void visit_running_code(const Tagged* code) override { see_(Roots(code, 1)); }

 private:
  See see_;
};

template <class Visit>
void update_list(RootList& list, RootCounts& counts, Visit visit) {
  Visitor visitor([&](Roots roots) { list.see(roots, counts); });
  visit(&visitor);
  list.finish(counts);
}

thread_local RootVisitor* hurried_visitor = nullptr;

// Keeps a table of thousands of roots, which never changes, from the hurried visitor.
template <auto member>
struct FixedTable {
  static inline Internals::Visit original = nullptr;
  static void visit(void* owner, RootVisitor* visitor) {
    if (visitor != hurried_visitor) original(owner, visitor);
  }
  static bool patch(const Internals& v8) { return Patch::wrap(v8.*member, visit, original); }
};

// Notes the object that V8 passes to a function when it visits its roots, which spares us that object's
// offset.
template <auto member>
struct Owner {
  static inline thread_local void* seen = nullptr;
  static bool patch(const Internals& v8) {
    return Patch::listen(reinterpret_cast<void*>(v8.*member), [](const Patch::Arguments& call) {
      seen = reinterpret_cast<void*>(call.registers[0]);
    });
  }
};

using LocalHandles = Owner<&Internals::visit_local_handles>;
using GlobalHandles = Owner<&Internals::visit_all_handles>;
using TracedHandles = Owner<&Internals::visit_traced_handles>;

}  // namespace

bool IsolateRoots::patch_engine(const Internals& v8) {
  return StackRoots::patch_engine(v8) && FixedTable<&Internals::visit_builtins>::patch(v8) &&
         FixedTable<&Internals::visit_startup_cache>::patch(v8) &&
         FixedTable<&Internals::visit_shared_cache>::patch(v8) && LocalHandles::patch(v8) &&
         GlobalHandles::patch(v8) && TracedHandles::patch(v8);
}

IsolateRoots::IsolateRoots(const Internals& v8) : v8_(v8) {
  Visitor visitor([](Roots /*roots*/) {});
  v8.visit_roots(heap_, &visitor, v8.skip.stack, 0);
  local_handles_ = LocalHandles::seen;
  global_handles_ = GlobalHandles::seen;
  traced_handles_ = TracedHandles::seen;
}

void IsolateRoots::update(RootCounts& counts) {
  if (local_handles_ == nullptr || global_handles_ == nullptr || traced_handles_ == nullptr)
    throw runtimes::HeapTracer::Stop{"this build of V8 visits its handles in a way that we do not see"};
  stack_.update(counts);
  update_list(local_, counts,
              [&](RootVisitor* visitor) { v8_.visit_local_handles(local_handles_, visitor); });
  if (have_global_handles_changed()) {
    update_list(global_, counts,
                [&](RootVisitor* visitor) { v8_.visit_strong_handles(global_handles_, visitor); });
    copy_handle_blocks();
  }
  if (!std::exchange(knows_fixed_, true)) {
    update_list(fixed_, counts, [&](RootVisitor* visitor) {
      v8_.visit_builtins(heap_, visitor);
      v8_.visit_startup_cache(isolate_, visitor);
      v8_.visit_shared_cache(isolate_, visitor);
    });
  }
  update_list(others_, counts, [&](RootVisitor* visitor) {
    const SkippedRoots& skip = v8_.skip;
    hurried_visitor = visitor;
    v8_.visit_roots(heap_, visitor, skip.weak | skip.stack | skip.local_handles | skip.global_handles, 0);
    hurried_visitor = nullptr;
    v8_.visit_traced_handles(traced_handles_, visitor);
  });
}

void IsolateRoots::follow_collection(RootCounts& counts) {
  stack_.forget_addresses();
  for (RootList* list : {&local_, &global_, &fixed_, &others_}) list->forget_addresses();
  blocks_.clear();
  knows_fixed_ = false;
  update(counts);
}

void IsolateRoots::list(runtimes::MappedVector<uint64_t>& words) const {
  Visitor visitor([&](Roots roots) { words.insert(words.end(), roots.begin(), roots.end()); });
  v8_.visit_roots(heap_, &visitor, v8_.skip.weak | v8_.skip.stack, 0);
  v8_.visit_traced_handles(traced_handles_, &visitor);
  v8_.visit_stack(isolate_, &visitor);
}

// When V8 starts to use another block, it links that to one that is in use.
bool IsolateRoots::have_global_handles_changed() const {
  return blocks_.empty() || std::ranges::any_of(blocks_, [](const HandleBlock& block) {
           return !std::equal(block.copy.begin(), block.copy.end(), block.start);
         });
}

void IsolateRoots::copy_handle_blocks() {
  size_t count = 0;
  Visitor visitor([&](Roots handle) {
    const uint64_t* start =
        handle.data() - kHandleWords * reinterpret_cast<const uint8_t*>(handle.data())[kHandleIndexByte];
    if (count > 0 && blocks_[count - 1].start == start) return;
    HandleBlock& block = ++count > blocks_.size() ? blocks_.emplace_back() : blocks_[count - 1];
    block.start = start;
    block.copy.assign(start, start + kHandleBlockWords);
  });
  v8_.visit_all_handles(global_handles_, &visitor);
  blocks_.resize(count);
}

}  // namespace jitscope::v8
