#include "dart/trace/frame_roots.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace jitscope::dart {

using runtimes::ObjectId;
using runtimes::RootCounts;

// Returns the address from which the stack equals its copy.
const Object* FrameRoots::find_unchanged(const Object* top) const {
  constexpr ptrdiff_t kPiece = 32;
  const Object* unchanged = end_;
  const Object* copy = copy_.data() + copy_.size();
  const Object* lowest = std::max(top, start_);
  while (unchanged - lowest >= kPiece && std::memcmp(unchanged - kPiece, copy - kPiece, kPiece * 8) == 0) {
    unchanged -= kPiece;
    copy -= kPiece;
  }
  while (unchanged > lowest && unchanged[-1] == *--copy) --unchanged;
  return unchanged;
}

void FrameRoots::update(IsolateGroup* group, RootCounts& counts) {
  const auto* top = member<const Object*>(current_thread(), collector().exit_frame);
  if (std::exchange(thread_, pthread_self()) != pthread_self() || top == nullptr) start_ = end_ = nullptr;
  if (top == nullptr) return keep_frames(0, counts);
  const Object* unchanged = end_ != nullptr ? find_unchanged(top) : nullptr;

  new_frames_.clear();
  new_roots_.clear();
  SlotVisitor visitor(group, [&](std::span<const Object> slots) {
    for (const Object word : slots) {
      if (const ObjectId id = counts.heap().target(word)) new_roots_.push_back(id);
    }
  });
  VmLocal iterator;
  collector().make_frame_iterator(&iterator, 1, current_thread(), 0);
  size_t kept = end_ != nullptr ? frames_.size() : 0;
  StackFrame* frame = nullptr;
  while ((frame = collector().next_frame(&iterator)) != nullptr) {
    while (kept > 0 && frames_[kept - 1].fp < frame->fp) --kept;
    // The return address, which selects the frame's stack map, is just below its sp.
    if (kept > 0 && frames_[kept - 1].fp == frame->fp && frames_[kept - 1].sp == frame->sp &&
        frame->sp > unchanged)
      break;
    new_frames_.push_back({frame->fp, frame->sp, new_roots_.size()});
    frame->methods->visit_slots(frame, &visitor);
  }
  keep_frames(frame != nullptr ? kept : 0, counts);
  for (; !new_frames_.empty(); new_frames_.pop_back()) {
    const Frame& added = new_frames_.back();
    frames_.push_back({added.fp, added.sp, roots_.size()});
    for (; new_roots_.size() > added.first_root; new_roots_.pop_back())
      counts.set(roots_.emplace_back(), new_roots_.back());
  }
  if (frame == nullptr) unchanged = end_ = frames_.front().fp + 1;
  copy_stack(top, unchanged);
}

void FrameRoots::copy_stack(const Object* top, const Object* unchanged) {
  const auto size = static_cast<size_t>(end_ - top);
  if (size > copy_.size()) copy_.insert(copy_.begin(), size, 0);
  std::copy(top, unchanged, copy_.end() - size);
  start_ = top;
}

void FrameRoots::keep_frames(size_t count, RootCounts& counts) {
  if (count == frames_.size()) return;
  for (; roots_.size() > frames_[count].first_root; roots_.pop_back()) counts.set(roots_.back(), 0);
  frames_.resize(count);
}

void FrameRoots::follow_collection(RootCounts& counts) {
  for (ObjectId& id : roots_) {
    if (counts.heap()[id].address == 0) counts.set(id, 0);
  }
  start_ = end_ = nullptr;
}

}  // namespace jitscope::dart
