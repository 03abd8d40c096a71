#pragma once

// The heap of one isolate group, as the heap tracer sees it. One thread at a time may use it. A member that
// finds changes also needs all other threads of the group at a safepoint.

#include <string>
#include <vector>

#include "common/trace/heap_tracer.h"
#include "dart/trace/group_roots.h"
#include "dart/trace/holders.h"
#include "dart/trace/shapes.h"

namespace jitscope::dart {

class GroupHeap final : public runtimes::TracedEngine {
 public:
  // For the calling thread's group, which must have no young object yet.
  GroupHeap(const jitscope_trace_request& request, RememberedSet& remembered);
  ~GroupHeap() override;

  runtimes::ShadowHeap& shadow() { return tracer_.heap(); }

  // As of the last search for changes.
  size_t thread_count() const { return roots_.threads().size(); }

  // `allocation` needs an address, a size and a stack. Only the header of the object need be initialised.
  void born(jitscope_allocation& allocation, bool finds_changes);
  void find_changes() { tracer_.find_changes(); }

  // Both take effect at the next search for changes.
  void add_holder(Object object) { new_holders_.push_back(object); }
  void reshape(Object object);

  // For the marks that verify the trace. Every object must be initialised.
  void look_for_missed_holders();

  void before_collection();
  void after_collection(bool is_full);

  // The group has ended, and all of its objects with it.
  void free_all();

 private:
  void update_roots(runtimes::RootCounts& counts, bool is_thorough) override;
  void follow_collection(runtimes::RootCounts& counts) override;
  void list_roots(runtimes::MappedVector<uint64_t>& words) override;
  void list_outside_references(const runtimes::ShadowHeap::Object& object,
                               runtimes::MappedVector<uint64_t>& words) override;
  bool is_weakly_held(const runtimes::ShadowHeap::Object& object) override;
  bool is_young(uint64_t address) override { return is_in_new_space(address); }

  const jitscope_object_type& type_of(Object object);
  void follow(runtimes::ObjectId id);
  void adopt_holders(runtimes::RootCounts& counts);
  void read_addresses(uint32_t tables, std::vector<uint64_t>& addresses);

  struct Type {
    std::string name;
    jitscope_object_type type{};
  };

  IsolateGroup* group_;
  Heap* heap_;
  uint32_t number_;
  BarrierBits barrier_bits_;
  RememberedSet& remembered_;
  runtimes::HeapTracer tracer_;
  GroupRoots roots_{group_};
  Shapes shapes_{group_, tracer_};
  std::unordered_map<uint32_t, Type> types_;

  std::vector<runtimes::ObjectId> unshaped_;
  std::vector<runtimes::ObjectId> weak_objects_;
  std::vector<Object> new_holders_;
  std::vector<runtimes::ObjectId> holders_;  // Each is a root until the collector frees it.
  std::vector<Object> missed_holders_;
  size_t births_until_walk_ = 0;
};

}  // namespace jitscope::dart
