#include "v8/trace/isolate_roots.h"

#include <algorithm>
#include <set>
#include <string_view>

#include "common/patch.h"
#include "common/trace/heap_tracer.h"
#include "v8/engine/global_handle.h"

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

// Calls `see(kind, roots)`.
template <class See>
class Visitor : public RootVisitor {
 public:
  explicit Visitor(See see) : see_(see) {}
  void visit(int kind, const char* /*description*/, const Tagged* start, const Tagged* end) override {
    see_(kind, Roots(start, end));
  }
  void visit_running_code(const Tagged* code) override { see_(0, Roots(code, 1)); }

 private:
  See see_;
};

template <class Visit>
void update_list(RootList& list, RootCounts& counts, Visit visit) {
  Visitor visitor([&](int /*kind*/, Roots roots) { list.see(roots, counts); });
  visit(&visitor);
  list.finish(counts);
}

// The patches act only for these visitors, so other threads and V8's own visits do not notice them.
RootVisitor* hurried_visitor = nullptr;
thread_local void* seen_handle_scopes = nullptr;
thread_local void* seen_global_handles = nullptr;

// V8 calls the visitor once for each of the thousands of objects in such a cache.
template <int>
struct CachePatch {
  static inline void (*original)(Isolate*, RootVisitor*) = nullptr;
  static void visit(Isolate* isolate, RootVisitor* visitor) {
    if (visitor != __atomic_load_n(&hurried_visitor, __ATOMIC_RELAXED)) original(isolate, visitor);
  }
  static bool apply(void (*function)(Isolate*, RootVisitor*)) {
    return Patch::wrap(function, visit, original);
  }
};

}  // namespace

bool IsolateRoots::patch_engine(const Internals& v8) {
  return StackRoots::patch_engine(v8) && CachePatch<0>::apply(v8.visit_startup_cache) &&
         CachePatch<1>::apply(v8.visit_shared_cache) &&
         Patch::listen(reinterpret_cast<void*>(v8.visit_local_handles),
                       [](const Patch::Arguments& call) {
                         seen_handle_scopes = reinterpret_cast<void*>(call.registers[0]);
                       }) &&
         Patch::listen(reinterpret_cast<void*>(v8.visit_strong_handles), [](const Patch::Arguments& call) {
           seen_global_handles = reinterpret_cast<void*>(call.registers[0]);
         });
}

IsolateRoots::IsolateRoots(const Internals& v8) : v8_(v8) {
  Visitor visitor([&](int kind, Roots /*roots*/) {
    static constexpr std::array<std::string_view, 5> kPermanent = {
        "(Builtins)", "(Eternal handles)", "(Startup object cache)", "(Shareable object cache)",
        "(Traced handles)"};
    is_permanent_[kind] = std::ranges::find(kPermanent, v8.root_name(kind)) != kPermanent.end();
  });
  v8.visit_roots(heap_, &visitor, v8.skip.weak | v8.skip.stack, 0);
  handle_scopes_ = seen_handle_scopes;
  global_handles_ = seen_global_handles;
}

void IsolateRoots::update(RootCounts& counts) {
  stack_.update(counts);
  update_list(local_, counts,
              [&](RootVisitor* visitor) { v8_.visit_local_handles(handle_scopes_, visitor); });
  if (have_global_handles_changed()) {
    update_list(global_, counts,
                [&](RootVisitor* visitor) { v8_.visit_strong_handles(global_handles_, visitor); });
    copy_handle_blocks();
  }
  update_list(others_, counts, [&](RootVisitor* visitor) {
    const SkippedRoots& skip = v8_.skip;
    hurried_visitor = visitor;
    v8_.visit_roots(heap_, visitor,
                    skip.weak | skip.stack | skip.local_handles | skip.global_handles | skip.old_generation,
                    0);
    hurried_visitor = nullptr;
  });
}

void IsolateRoots::update_all(RootCounts& counts) {
  update(counts);
  Visitor visitor([&](int kind, Roots roots) {
    if (is_permanent_[kind]) permanent_.see(roots, counts);
  });
  v8_.visit_roots(heap_, &visitor, v8_.skip.weak | v8_.skip.stack | v8_.skip.local_handles, 0);
  permanent_.finish(counts);
}

void IsolateRoots::follow_collection(RootCounts& counts) {
  stack_.forget_addresses();
  for (RootList* list : {&local_, &global_, &permanent_, &others_}) list->forget_addresses();
  blocks_.clear();
  update_all(counts);
}

void IsolateRoots::list(runtimes::MappedVector<uint64_t>& words) const {
  Visitor visitor([&](int /*kind*/, Roots roots) { words.insert(words.end(), roots.begin(), roots.end()); });
  v8_.visit_roots(heap_, &visitor, v8_.skip.weak | v8_.skip.stack, 0);
  v8_.visit_stack(engine().current_isolate(), &visitor);
}

// When V8 starts to use another block, it links that to one that is in use.
bool IsolateRoots::have_global_handles_changed() const {
  return blocks_.empty() || std::ranges::any_of(blocks_, [](const HandleBlock& block) {
           return !std::equal(block.copy.begin(), block.copy.end(), block.start);
         });
}

void IsolateRoots::copy_handle_blocks() {
  size_t count = 0;
  Visitor visitor([&](int /*kind*/, Roots handle) {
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
