#include "v8/trace/stack_roots.h"

#include <algorithm>
#include <cstring>

#include "base/thread_stack.h"
#include "common/patch.h"
#include "common/trace/heap_tracer.h"

namespace jitscope::v8 {
namespace {

void (*original_next_frame)(void* iterator) = nullptr;
__attribute__((tls_model("initial-exec"))) thread_local StackRoots* walking_stack = nullptr;

// The start of V8's StackFrame.
struct EngineFrame {
  const void* vtable;
  const void* iterator;
  Isolate* isolate;
  const uint64_t* stack_pointer;
  const uint64_t* frame_pointer;
};

// A StackFrameIterator contains its current frame, and points to it until the walk is done.
const EngineFrame*& current_frame(void* iterator) {
  auto* words = static_cast<const EngineFrame**>(iterator);
  static const size_t index = [&] {
    constexpr uint64_t kMaxSize = 4096;
    const auto is_inside = [&](const EngineFrame* frame) {
      return reinterpret_cast<uint64_t>(frame) - reinterpret_cast<uint64_t>(words + 1) < kMaxSize;
    };
    size_t found = 0;
    while (!is_inside(words[found]) || words[found]->iterator != iterator) ++found;
    return found;
  }();
  return words[index];
}

}  // namespace

bool StackRoots::patch_engine(const Internals& v8) {
  return runtimes::Patch::wrap(v8.next_frame, on_next_frame, original_next_frame);
}

StackRoots::StackRoots(const Internals& v8) : v8_(v8), stack_(thread_stack()) {}

void StackRoots::update(runtimes::RootCounts& counts) {
  const auto* top = static_cast<const uint64_t*>(__builtin_frame_address(0));
  if (top < stack_.data() || top >= stack_.data() + stack_.size())
    throw runtimes::HeapTracer::Stop{"the program runs JavaScript on a stack of its own"};
  find_changes(top);
  fresh_roots_.clear();
  fresh_frames_.clear();
  is_cut_ = false;
  walking_stack = this;
  v8_.visit_stack(isolate_, this);
  walking_stack = nullptr;

  if (!is_cut_) frames_.clear();
  const size_t kept = frames_.empty() ? 0 : frames_.back().end;
  for (size_t i = fresh_frames_.size(); i-- > 0;)
    frames_.push_back(
        {fresh_frames_[i].pointer, kept + fresh_roots_.size() - (i > 0 ? fresh_frames_[i - 1].end : 0)});
  std::ranges::reverse(fresh_roots_);
  roots_.keep(kept);
  roots_.see(fresh_roots_, counts);
  roots_.finish(counts);
}

void StackRoots::find_changes(const uint64_t* top) {
  constexpr ptrdiff_t kStep = 32;
  const uint64_t* end = stack_.data() + stack_.size();
  if (const auto depth = static_cast<size_t>(end - top); depth > copy_.size())
    copy_.insert(copy_.begin(), 2 * depth - copy_.size(), 0);
  const auto copy_of = [&](const uint64_t* place) { return copy_.data() + copy_.size() - (end - place); };
  // The innermost of the last frames has the thread's other roots too, so it is never kept.
  const uint64_t* lowest = frames_.empty() ? end : std::max(top, frames_.back().pointer);
  unchanged_ = frames_.empty() ? end : std::max(top, frames_.front().pointer);
  while (unchanged_ - lowest >= kStep &&
         std::memcmp(unchanged_ - kStep, copy_of(unchanged_ - kStep), kStep * sizeof *top) == 0)
    unchanged_ -= kStep;
  while (unchanged_ > lowest && unchanged_[-1] == *copy_of(unchanged_ - 1)) --unchanged_;
  std::copy(top, unchanged_, copy_of(top));
}

void StackRoots::visit(int /*kind*/, const char* /*description*/, const Tagged* start, const Tagged* end) {
  for (; start < end; ++start) fresh_roots_.push_back(*start);
}

void StackRoots::on_next_frame(void* iterator) {
  if (walking_stack != nullptr) {
    const EngineFrame*& frame = current_frame(iterator);
    if (walking_stack->end_frame(frame->frame_pointer)) return void(frame = nullptr);
  }
  original_next_frame(iterator);
}

// Returns whether the callers of this frame are as they were.
bool StackRoots::end_frame(const uint64_t* pointer) {
  fresh_frames_.push_back({pointer, fresh_roots_.size()});
  if (pointer < unchanged_) return false;
  while (!frames_.empty() && frames_.back().pointer < pointer) frames_.pop_back();
  is_cut_ = frames_.size() > 1 && frames_.back().pointer == pointer;
  if (is_cut_) frames_.pop_back();
  return is_cut_;
}

void StackRoots::forget_addresses() {
  frames_.clear();
  roots_.forget_addresses();
}

}  // namespace jitscope::v8
