#include "mono/objects/followed_objects.h"

#include <jitscope/jitscope.h>
#include <mono/metadata/mono-gc.h>

#include <array>
#include <utility>

namespace jitscope::mono {
namespace {

template <class Event>
class Batch {
 public:
  using Report = jitscope_status (*)(const Event*, size_t);

  explicit Batch(Report report) : report_(report) {}

  void add(const Event& event) {
    events_[count_++] = event;
    if (count_ == events_.size()) flush();
  }

  void flush() { report_(events_.data(), std::exchange(count_, 0)); }

 private:
  Report report_;
  std::array<Event, 256> events_{};
  size_t count_ = 0;
};

}  // namespace

void FollowedObjects::add(MonoObject* object, uint64_t id, bool is_young) {
  // Mono may suspend the thread in this call, so the lock comes after it.
  const Entry entry{id, mono_gchandle_new_weakref(object, 1), is_young};
  const std::lock_guard lock(mutex_);
  entries_.resize(end_);
  entries_.push_back(entry);
  ++end_;
}

bool FollowedObjects::sweep(bool is_full, bool may_wait) {
  const auto lock = may_wait ? std::unique_lock(mutex_) : std::unique_lock(mutex_, std::try_to_lock);
  if (!lock) return false;
  Batch<uint64_t> freed(jitscope_objects_freed);
  Batch<jitscope_move> promoted(jitscope_objects_moved);
  if (is_full) old_end_ = 0;
  size_t kept = old_end_;
  for (size_t i = old_end_; i < end_; ++i) {
    Entry entry = entries_[i];
    MonoObject* object = mono_gchandle_get_target(entry.handle);
    if (object == nullptr) {
      mono_gchandle_free(entry.handle);
      freed.add(entry.id);
      continue;
    }
    if (entry.is_young && mono_gc_get_generation(object) != 0) {
      entry.is_young = false;
      promoted.add({entry.id, reinterpret_cast<uint64_t>(object), 0});
    }
    entries_[kept] = entry;
    if (!entry.is_young) std::swap(entries_[kept], entries_[old_end_++]);
    ++kept;
  }
  end_ = kept;
  promoted.flush();
  freed.flush();
  jitscope_heap_collected(0, is_full ? 1 : 0);
  return true;
}

void FollowedObjects::clear() {
  std::deque<Entry> entries;
  {
    const std::lock_guard lock(mutex_);
    entries_.resize(std::exchange(end_, 0));
    entries.swap(entries_);
    old_end_ = 0;
  }
  for (const Entry& entry : entries) mono_gchandle_free(entry.handle);
}

}  // namespace jitscope::mono
