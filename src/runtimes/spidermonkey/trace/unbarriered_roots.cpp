#include "spidermonkey/trace/unbarriered_roots.h"

#include <js/RootingAPI.h>

#include <algorithm>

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

JS::AutoGCRooter* next_rooter(JS::AutoGCRooter* rooter) {
  return *reinterpret_cast<JS::AutoGCRooter**>(rooter);
}

template <class Held>
void add_rooted(const RootLists& lists, CellList& found) {
  for (js::StackRootedBase* root = lists.rooted[JS::MapTypeToRootKind<Held>::kind]; root != nullptr;
       root = root->previous()) {
    const Held held = static_cast<JS::Rooted<Held>*>(root)->get();
    if constexpr (std::is_pointer_v<Held>) {
      if (held != nullptr) found.onEdge(held);
    } else if (held.isGCThing()) {
      found.add(held.toGCCellPtr());
    }
  }
}

}  // namespace

void UnbarrieredRoots::update(CellList& lost) {
  functions_.trace_interpreter_frames(engine_, &found_);
  compare(interpreted_, lost);
  functions_.trace_generated_frames(engine_, &found_);
  compare(generated_, lost);
  trace_rooted();
  compare(rooted_, lost);
  trace_persistent_roots(found_.runtime(), &found_);
  compare(persistent_, lost);
}

void UnbarrieredRoots::trace_rooted() {
  const auto& lists = *reinterpret_cast<const RootLists*>(JS::RootingContext::get(engine_));
  // NOLINTNEXTLINE(bugprone-macro-parentheses): Cell is a type.
#define ADD_ROOTED(name, Cell, can_be_gray, is_in_graph) add_rooted<Cell*>(lists, found_);
  JS_FOR_EACH_TRACEKIND(ADD_ROOTED)
#undef ADD_ROOTED
  add_rooted<JS::Value>(lists, found_);
  for (js::StackRootedBase* root = lists.rooted[JS::RootKind::Traceable]; root != nullptr;
       root = root->previous())
    static_cast<js::StackRootedTraceableBase*>(root)->trace(&found_, "rooted");
  for (JS::AutoGCRooter* rooter : lists.rooters) {
    for (; rooter != nullptr; rooter = next_rooter(rooter)) rooter->trace(&found_);
  }
}

// What the two lists share at their starts and at their ends is not lost.
void UnbarrieredRoots::compare(std::vector<JS::GCCellPtr>& before, CellList& lost) {
  std::vector<JS::GCCellPtr>& now = found_.cells();
  const auto is_same = [](JS::GCCellPtr a, JS::GCCellPtr b) { return a.asCell() == b.asCell(); };
  const auto end =
      std::mismatch(before.rbegin(), before.rend(), now.rbegin(), now.rend(), is_same).first.base();
  const auto start = std::mismatch(before.begin(), end, now.begin(), now.end(), is_same).first;
  std::for_each(start, end, [&](JS::GCCellPtr cell) { lost.add(cell); });
  before.swap(now);
  now.clear();
}

}  // namespace jitscope::spidermonkey
