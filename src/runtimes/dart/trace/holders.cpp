#include "dart/trace/holders.h"

#include <algorithm>

namespace jitscope::dart {
namespace {

class HolderFinder final : public ObjectVisitor {
 public:
  HolderFinder(IsolateGroup* group, const runtimes::ShadowHeap& known, std::vector<Object>& holders)
      : group_(group), known_(known), holders_(holders) {}

  size_t count() const { return count_; }

 private:
  void visit(Object object) override {
    ++count_;
    if (known_.target(object) != 0) return;
    SlotVisitor visitor(group_, [&](std::span<const Object> slots) {
      if (std::ranges::any_of(slots,
                              [&](Object word) { return known_[known_.target(word)].recorded_id != 0; }))
        holders_.push_back(object);
    });
    collector().visit_object(address_of(object), &visitor);
  }

  IsolateGroup* group_;
  const runtimes::ShadowHeap& known_;
  std::vector<Object>& holders_;
  size_t count_ = 0;
};

}  // namespace

void RememberedSet::list_news(IsolateGroup* group, std::span<Thread* const> threads,
                              std::vector<Object>& objects) {
  if (void* set = changed_set_.exchange(nullptr)) {
    SlotVisitor visitor(group, [&](std::span<const Object> slots) {
      objects.insert(objects.end(), slots.begin(), slots.end());
    });
    collector().visit_remembered(set, &visitor);
  }
  for (const Thread* thread : threads) {
    const auto* block = member<const void*>(thread, collector().remembered_block);
    if (block == nullptr) continue;
    const Object* first = &member<Object>(block, collector().block_objects);
    for (int32_t& seen = seen_[block]; seen < member<int32_t>(block, collector().block_size); ++seen)
      objects.push_back(first[seen]);
  }
}

void BarrierBits::set(uint64_t address) {
  std::atomic_ref(*headers_.emplace_back(reinterpret_cast<uint64_t*>(address))).fetch_or(bit_);
}

void BarrierBits::clear() {
  for (uint64_t* header : headers_) std::atomic_ref(*header).fetch_and(~bit_);
  headers_.clear();
}

size_t find_missed_holders(IsolateGroup* group, Heap* heap, const runtimes::ShadowHeap& known,
                           std::vector<Object>& holders) {
  HolderFinder finder(group, known, holders);
  collector().visit_heap(heap, &finder);
  return finder.count();
}

}  // namespace jitscope::dart
