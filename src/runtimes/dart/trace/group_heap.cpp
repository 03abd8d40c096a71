#include "dart/trace/group_heap.h"

#include <algorithm>

#include "common/allocations.h"
#include "dart/allocations/allocations.h"

namespace jitscope::dart {

using runtimes::MappedVector;
using runtimes::ObjectId;
using runtimes::RootCounts;
using runtimes::ShadowHeap;

// The caller decides which births find changes, so the tracer gets an interval of 1.
GroupHeap::GroupHeap(const jitscope_trace_request& request, RememberedSet& remembered)
    : group_(vm().current_group()),
      heap_(collector().heap_of(current_thread())),
      number_(runtimes::new_heap_number()),
      remembered_(remembered),
      tracer_(*this, {sizeof request, 1, request.verify}, {1, 1}, number_) {}

GroupHeap::~GroupHeap() {
  tracer_.open_heap();
  barrier_bits_.clear();
}

// ---- Objects ----

const jitscope_object_type& GroupHeap::type_of(Object object) {
  const auto [entry, is_new] = types_.try_emplace(class_of(object));
  Type& known = entry->second;
  if (is_new) {
    const ObjectHandle type{nullptr, member<const Object*>(group_, collector().classes)[class_of(object)]};
    known.name = collector().class_name(&type);
    known.type = type_named(known.name);
  }
  return known.type;
}

void GroupHeap::born(jitscope_allocation& allocation, bool finds_changes) {
  ShadowHeap::Object object{.address = allocation.address,
                            .size = allocation.size,
                            .is_young = is_in_new_space(allocation.address)};
  allocation.flags = object.is_young ? JITSCOPE_IN_NURSERY : 0;
  allocation.heap = number_;
  allocation.type = type_of(object.address + 1);
  if (jitscope_object_allocated(&allocation, &object.recorded_id) != JITSCOPE_OK)
    throw runtimes::HeapTracer::Stop{nullptr};
  follow(finds_changes ? tracer_.born(object) : tracer_.born_earlier(object));
  if (!object.is_young) barrier_bits_.set(object.address);
  if (births_until_walk_ > 0) --births_until_walk_;
}

// Every collector of the VM keeps its weak tables up to date. We take the one of its heap sampler.
void GroupHeap::follow(ObjectId id) {
  const Object object = shadow()[id].address + 1;
  collector().set_weak_entry(heap_, object, collector().layout->samples_table, id);
  unshaped_.push_back(id);
  if (is_weak_class(class_of(object))) weak_objects_.push_back(id);
}

void GroupHeap::reshape(Object object) {
  if (const ObjectId id = shadow().target(object)) unshaped_.push_back(id);
}

void GroupHeap::list_outside_references(const ShadowHeap::Object& object, MappedVector<uint64_t>& words) {
  list_slots(group_, object.address + 1, words);
}

bool GroupHeap::is_weakly_held(const ShadowHeap::Object& object) {
  MappedVector<uint64_t> words;
  for (const ObjectId id : weak_objects_) list_slots(group_, shadow()[id].address + 1, words);
  return std::ranges::count(words, object.address + 1) != 0;
}

// ---- Roots ----

void GroupHeap::update_roots(RootCounts& counts, bool /*is_thorough*/) {
  roots_.update(counts);
  remembered_.list_news(group_, roots_.threads(), new_holders_);
  adopt_holders(counts);
  for (const ObjectId id : unshaped_) {
    const uint64_t address = shadow()[id].address;
    const auto [size, references, length] = shapes_.of(address + 1);
    shadow().reshape(id, address, size, *references, length);
  }
  unshaped_.clear();
}

void GroupHeap::adopt_holders(RootCounts& counts) {
  for (const Object holder : new_holders_) {
    if (shadow().target(holder) != 0) continue;
    const ObjectId id = tracer_.adopt({.address = address_of(holder), .size = shapes_.of(holder).size});
    counts.set(holders_.emplace_back(), id);
    follow(id);
  }
  new_holders_.clear();
}

void GroupHeap::look_for_missed_holders() {
  constexpr size_t kObjectsPerBirth = 8;
  if (births_until_walk_ > 0) return;
  missed_holders_.clear();
  births_until_walk_ = find_missed_holders(group_, heap_, shadow(), missed_holders_) / kObjectsPerBirth;
}

void GroupHeap::list_roots(MappedVector<uint64_t>& words) {
  roots_.list(words);
  for (const ObjectId id : holders_) words.push_back(shadow()[id].address + 1);
  for (const Object holder : missed_holders_) list_slots(group_, holder, words);
}

// ---- Collections ----

void GroupHeap::before_collection() {
  tracer_.find_changes();
  tracer_.open_heap();
  barrier_bits_.clear();
  missed_holders_.clear();
}

void GroupHeap::read_addresses(uint32_t tables, std::vector<uint64_t>& addresses) {
  auto* table = member<WeakTable*>(heap_, tables + collector().layout->samples_table * sizeof(void*));
  std::vector<uint64_t> ids;
  ids.reserve(addresses.size());
  collector().list_values(
      table, [](void* list, uint64_t id) { static_cast<std::vector<uint64_t>*>(list)->push_back(id); }, &ids);
  auto id = ids.begin();
  SlotVisitor visitor(group_, [&](std::span<const Object> key) { addresses[*id++] = address_of(key[0]); });
  collector().visit_keys(table, &visitor);
}

// The bits go on before the tracer protects the pages.
void GroupHeap::after_collection(bool is_full) {
  std::vector<uint64_t> addresses(shadow().id_limit());
  read_addresses(collector().layout->young_tables, addresses);
  read_addresses(collector().layout->old_tables, addresses);
  for (ObjectId id = 1; id < addresses.size(); ++id) {
    if (addresses[id] != 0 && !is_in_new_space(addresses[id]) && shadow()[id].recorded_id != 0)
      barrier_bits_.set(addresses[id]);
  }
  remembered_.follow_collection();
  tracer_.follow_collection(addresses, is_full);
}

void GroupHeap::free_all() {
  tracer_.open_heap();
  tracer_.follow_collection(std::vector<uint64_t>(shadow().id_limit()), std::nullopt);
}

void GroupHeap::follow_collection(RootCounts& counts) {
  roots_.follow_collection(counts);
  const auto is_gone = [&](ObjectId id) { return shadow()[id].address == 0; };
  for (ObjectId& id : holders_) {
    if (is_gone(id)) counts.set(id, 0);
  }
  std::erase(holders_, 0);
  std::erase_if(weak_objects_, is_gone);
}

}  // namespace jitscope::dart
