#include "spidermonkey/trace/unbarriered_roots.h"

#include <js/ProfilingStack.h>
#include <js/RootingAPI.h>

#include <algorithm>
#include <csetjmp>
#include <span>

#include "spidermonkey/trace/mark_bit.h"

namespace jitscope::spidermonkey {

// JSRuntime::tracePersistentRoots, which is exported but in no header.
JS_PUBLIC_API void trace_persistent_roots(JSRuntime* runtime, JSTracer* tracer) __asm__(
    "_ZN9JSRuntime20tracePersistentRootsEP8JSTracer");

namespace {

// The private start of a JS::RootingContext, and of a JS::AutoGCRooter.
struct RootLists {
  JS::RootedListHeads rooted;
  JS::AutoRooterListHeads rooters;
};

constexpr size_t kLongList = 256;

const RootLists& lists_of(JSContext* engine) {
  return *reinterpret_cast<const RootLists*>(JS::RootingContext::get(engine));
}

JS::AutoGCRooter* next_rooter(JS::AutoGCRooter* rooter) {
  return *reinterpret_cast<JS::AutoGCRooter**>(rooter);
}

template <class Held>
void add_rooted(const RootLists& lists, CellList& found) {
  for (js::StackRootedBase* root = lists.rooted[JS::MapTypeToRootKind<Held>::kind]; root != nullptr;
       root = root->previous()) {
    const Held held = static_cast<JS::Rooted<Held>*>(root)->get();
    if constexpr (std::is_pointer_v<Held>) {
      if (held != nullptr) found.visit(held);
    } else if (held.isGCThing()) {
      found.add(held.toGCCellPtr());
    }
  }
}

// Traces the containers that are rooted below `end` on the stack.
void trace_containers(const RootLists& lists, uint64_t end, JSTracer& tracer) {
  for (js::StackRootedBase* root = lists.rooted[JS::RootKind::Traceable];
       root != nullptr && reinterpret_cast<uint64_t>(root) < end; root = root->previous())
    static_cast<js::StackRootedTraceableBase*>(root)->trace(&tracer, "rooted");
}

// Where on the stack native code has last called a script.
uint64_t last_script_entry(JSContext* engine) {
  const ProfilingStack& stack = *JS::RootingContext::get(engine)->geckoProfiler().getProfilingStack();
  for (uint32_t index = stack.stackSize(); index-- > 0;) {
    if (stack.frames[index].isSpMarkerFrame())
      return reinterpret_cast<uint64_t>(stack.frames[index].stackAddress());
  }
  return UINT64_MAX;
}

// The engine has no way to stop a trace, and holds nothing during one that it would have to release.
class LongListFinder final : public ReadingTracer<LongListFinder> {
 public:
  explicit LongListFinder(JSContext* engine) : ReadingTracer(engine) {}

  bool finds_one(const RootLists& lists, uint64_t end) {
    if (setjmp(found_) != 0) return true;
    trace_containers(lists, end, *this);
    return false;
  }

  void visit(const void* /*cell*/) {
    if (++count_ == kLongList) std::longjmp(found_, 1);
  }

 private:
  std::jmp_buf found_;
  size_t count_ = 0;
};

}  // namespace

bool UnbarrieredRoots::may_skip_update() {
  if (skips_left_ == 0) return false;
  --skips_left_;
  return LongListFinder(engine_).finds_one(lists_of(engine_), last_script_entry(engine_));
}

void UnbarrieredRoots::update(CellList& lost) {
  functions_.trace_interpreter_frames(engine_, &found_);
  compare(interpreted_, lost);
  functions_.trace_generated_frames(engine_, &found_);
  compare(generated_, lost);
  trace_rooted();
  compare(rooted_, lost);
  skips_left_ = rooted_.size() / kLongList;
  trace_persistent_roots(found_.runtime(), &found_);
  compare(persistent_, lost);
}

void UnbarrieredRoots::restart() {
  for (auto* list : {&interpreted_, &generated_, &rooted_, &persistent_}) list->clear();
}

void UnbarrieredRoots::trace_rooted() {
  const auto& lists = lists_of(engine_);
  // NOLINTNEXTLINE(bugprone-macro-parentheses): Cell is a type.
#define ADD_ROOTED(name, Cell, can_be_gray, is_in_graph) add_rooted<Cell*>(lists, found_);
  JS_FOR_EACH_TRACEKIND(ADD_ROOTED)
#undef ADD_ROOTED
  add_rooted<JS::Value>(lists, found_);
  trace_containers(lists, UINT64_MAX, found_);
  for (JS::AutoGCRooter* rooter : lists.rooters) {
    for (; rooter != nullptr; rooter = next_rooter(rooter)) rooter->trace(&found_);
  }
}

void UnbarrieredRoots::compare(std::vector<JS::GCCellPtr>& before, CellList& lost) {
  std::vector<JS::GCCellPtr>& now = found_.cells();
  // Most of the two lists is the same.
  const auto is_same = [](JS::GCCellPtr a, JS::GCCellPtr b) { return a.asCell() == b.asCell(); };
  const auto [old_end, new_end] =
      std::mismatch(before.rbegin(), before.rend(), now.rbegin(), now.rend(), is_same);
  const auto [old_start, new_start] =
      std::mismatch(before.begin(), old_end.base(), now.begin(), new_end.base(), is_same);
  const std::span held(new_start, new_end.base());
  for (const JS::GCCellPtr cell : held) set_mark(cell, true);
  for (const JS::GCCellPtr cell : std::span(old_start, old_end.base())) {
    if (!is_marked(cell)) lost.add(cell);
  }
  for (const JS::GCCellPtr cell : held) set_mark(cell, false);
  before.swap(now);
  now.clear();
}

}  // namespace jitscope::spidermonkey
