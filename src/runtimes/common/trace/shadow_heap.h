#pragma once

// A copy of every page of a heap that has references, from which stores are found by comparison. A page
// that was written to lately is hot, and is compared each time. The others are write-protected.

#include <bitset>
#include <memory>
#include <span>
#include <unordered_map>

#include "common/trace/event_queue.h"
#include "common/trace/page_table.h"
#include "common/trace/reference_map.h"
#include "common/trace/write_guard.h"

namespace jitscope::runtimes {

class ShadowHeap {
 public:
  // Its address and size are multiples of 8.
  struct Object {
    uint64_t address = 0;  // 0 while its id is unused.
    uint64_t size = 0;
    uint64_t length = 0;  // The number of its elements.
    const ReferenceMap* references = &kNoReferences;
    uint64_t recorded_id = 0;  // From jitscope_object_allocated.
    bool is_young = false;
    uint32_t trimmed_words = 0;  // Cut from its start. The slots of the trace keep their numbers.

    const uint64_t* words() const { return reinterpret_cast<const uint64_t*>(address); }
    bool is_in_ephemeron(uint64_t at) const {
      return references->has_ephemerons && (at - address) / 8 >= references->first_element;
    }
    uint64_t element_of(uint64_t at) const {
      return ((at - address) / 8 - references->first_element) / references->element_words;
    }
  };

  ShadowHeap(EventQueue& events, PointerTag tag) : events_(events), tag_(tag) {}

  // No object may be in its place.
  ObjectId add(const Object& object);

  // For an object that has been initialised, has changed its class, or has lost its start or its end. The
  // words that stay references keep their targets. It loses its outside references.
  void reshape(ObjectId id, uint64_t address, uint64_t size, const ReferenceMap& references, uint64_t length);

  void set_outside_references(ObjectId id, std::span<const uint64_t> words);

  WriteGuard& guard() { return guard_; }

  Object& operator[](ObjectId id) { return objects_[id]; }
  const Object& operator[](ObjectId id) const { return objects_[id]; }
  size_t id_limit() const { return objects_.size(); }

  // The object that has this address anywhere inside it. It takes any number.
  ObjectId owner(uint64_t address) const {
    const uint64_t entry = table_.get(address);
    if (entry == 0 || entry % 2 != 0) return static_cast<ObjectId>(entry / 2);
    return reinterpret_cast<const Page*>(entry)->owners[word_in_page(address)];
  }

  // The object that this word refers to, or 0.
  ObjectId target(uint64_t word) const { return (word & tag_.mask) == tag_.bits ? owner(word) : 0; }

  // False for most addresses that are in no known page.
  bool is_in_bounds(uint64_t address) const { return address - lowest_ < extent_; }

  // Whether an object may be born at this address without page_epoch() changing.
  bool is_in_known_page(uint64_t address) const { return table_.get(address) != 0; }
  uint64_t page_epoch() const { return page_epoch_; }

  // Queues the stores since the last call. It does not call malloc.
  void find_stores();

  // The objects with a variable map that those calls found changed. The caller empties it.
  MappedVector<ObjectId>& varied() { return varied_; }

  // A system call fails if it writes to a protected page. So a page stays writable from expose() to
  // unexpose().
  void expose(uint64_t page);
  void unexpose(uint64_t page);

  // It does not call malloc.
  void open_all();

  // After open_all and a collection, this queues the stores up to now, and gives the objects that are gone.
  // They keep their ids until `release`. `addresses` is by id, with 0 for those that are gone.
  std::vector<ObjectId> follow_collection(std::span<const uint64_t> addresses, bool is_minor);
  void release(std::span<const ObjectId> ids);

 private:
  static inline const ReferenceMap kNoReferences;

  struct alignas(64) Page {
    PerWord<uint64_t> words = per_word<uint64_t>();
    uint64_t start = 0;
    Page* next_hot = nullptr;
    bool is_hot = false;
    uint32_t object_count = 0;
    uint32_t quiet_limit = 0;  // It cools after so many comparisons without a change.
    uint64_t last_seen = 0;    // The comparison at which it changed or cooled.
    std::bitset<kMaxPageSize / 8> is_reference;
    std::bitset<kMaxPageSize / 8> is_variable;
    PerWord<ObjectId> owners = per_word<ObjectId>();
    PerWord<ObjectId> targets = per_word<ObjectId>();
  };

  static size_t word_in_page(uint64_t address) { return address % page_size() / 8; }

  Page* page_at(uint64_t address) const {
    const uint64_t entry = table_.get(address);
    return entry % 2 == 0 ? reinterpret_cast<Page*>(entry) : nullptr;
  }
  ObjectId& target_at(uint64_t address) const { return page_at(address)->targets[word_in_page(address)]; }

  static uint64_t slot_at(const Object& object, uint64_t address) {
    return (address - object.address) / 8 + object.trimmed_words;
  }

  // `visit` gets the address of each.
  template <class Visit>
  void for_each_reference(const Object& object, Visit visit) const;

  Page& add_page(uint64_t start);
  void place(ObjectId id);
  void unplace(ObjectId id);
  void set_variable(const Object& object, bool is_variable);
  void watch(ObjectId id);
  void heat(Page& page);
  bool try_to_cool(Page& page);
  bool compare(Page& page);
  void see(Page& page, size_t word, uint64_t value);
  void see_ephemeron(ObjectId table, uint64_t index);
  void protect_and_compare_all(bool is_minor);
  void forget_outside_references_to_the_gone();

  EventQueue& events_;
  PointerTag tag_;
  WriteGuard guard_;
  std::vector<Object> objects_ = {Object()};
  std::vector<ObjectId> unused_ids_;
  // A Page, or else twice the id of an object without references that covers it all, plus one.
  PageTable<uint64_t> table_;
  std::vector<std::unique_ptr<Page>> pages_;
  std::vector<std::unique_ptr<Page>> spare_pages_;  // Or the nursery's would go back to the system each time.
  Page* hot_ = nullptr;
  std::unordered_map<uint64_t, uint32_t> exposures_;
  std::unordered_map<ObjectId, std::vector<ObjectId>> outside_targets_;
  MappedVector<ObjectId> varied_;
  uint64_t lowest_ = UINT64_MAX;
  uint64_t highest_ = 0;
  uint64_t extent_ = 0;
  uint64_t page_epoch_ = 0;
  uint64_t comparisons_ = 0;
};

// The argument of follow_collection, from a collector's reports. `moves` has pairs of addresses, in the order
// of the moves. `survivors` has the final address of each object that is left. After a minor collection it
// needs only the young objects that did not move.
std::vector<uint64_t> find_new_addresses(const ShadowHeap& heap, std::span<const uint64_t> moves,
                                         std::span<const uint64_t> survivors, bool is_minor);

}  // namespace jitscope::runtimes
