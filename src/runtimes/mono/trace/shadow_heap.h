#pragma once

// A copy of every page of Mono's heap that has references, from which stores are found by comparison. A page
// that was written to lately is hot, and is compared each time. The others are write-protected.

#include <bitset>
#include <memory>
#include <span>
#include <unordered_map>

#include "mono/trace/event_queue.h"
#include "mono/trace/page_table.h"
#include "mono/trace/reference_map.h"

namespace jitscope::mono {

class ShadowHeap {
 public:
  struct Object {
    uint64_t address = 0;  // 0 while its id is unused.
    uint64_t size = 0;
    uint64_t length = 0;  // Of an array with references.
    const ReferenceMap* references = nullptr;
    uint64_t recorded_id = 0;
    bool is_young = false;
  };

  struct Collection {
    bool is_minor;
    std::span<const uint64_t> moves;  // Pairs of addresses, in order.
    std::span<const uint64_t>
        survivors;  // The address of each object that is left; if it is minor, in the nursery.
  };

  explicit ShadowHeap(EventQueue& events) : events_(events) {}

  ObjectId add(const Object& object);

  Object& operator[](ObjectId id) { return objects_[id]; }
  const Object& operator[](ObjectId id) const { return objects_[id]; }
  size_t id_limit() const { return objects_.size(); }

  // The object that has this address anywhere inside it. It takes any number.
  ObjectId owner(uint64_t address) const {
    const uint64_t entry = table_.get(address);
    if (entry == 0 || entry % 2 != 0) return static_cast<ObjectId>(entry / 2);
    return reinterpret_cast<const Page*>(entry)->owners[word_in_page(address)];
  }

  // False for most addresses that are in no known page.
  bool is_in_bounds(uint64_t address) const { return address - lowest_ < extent_; }

  // Whether an object may be born at this address without page_epoch() changing.
  bool is_in_known_page(uint64_t address) const { return table_.get(address) != 0; }
  uint64_t page_epoch() const { return page_epoch_; }

  // Queues the stores since the last call. It does not call malloc.
  void find_stores();

  // A system call fails if it writes to a protected page. So a page stays writable from expose() to
  // unexpose().
  void expose(uint64_t page);
  void unexpose(uint64_t page);

  // It does not call malloc.
  void open_all();

  // After open_all and a collection, this queues the stores up to now, and gives the objects that are gone.
  // They keep their ids until `release`.
  std::vector<ObjectId> follow_collection(const Collection& collection);
  void release(std::span<const ObjectId> ids);

 private:
  static constexpr size_t kWords = kPageSize / 8;

  struct alignas(64) Page {
    std::array<uint64_t, kWords> words{};
    uint64_t start = 0;
    Page* next_hot = nullptr;
    bool is_hot = false;
    uint32_t object_count = 0;
    uint32_t quiet_limit = 0;  // It cools after so many comparisons without a change.
    uint64_t last_seen = 0;    // The comparison at which it changed or cooled.
    std::bitset<kWords> is_reference;
    std::array<ObjectId, kWords> owners{};
    std::array<ObjectId, kWords> targets{};
  };

  static size_t word_in_page(uint64_t address) { return address / 8 % kWords; }

  Page* page_at(uint64_t address) const {
    const uint64_t entry = table_.get(address);
    return entry % 2 == 0 ? reinterpret_cast<Page*>(entry) : nullptr;
  }
  ObjectId& target_at(uint64_t address) const { return page_at(address)->targets[word_in_page(address)]; }

  // `visit` gets the address of each.
  template <class Visit>
  void for_each_reference(const Object& object, Visit visit) const;

  Page& add_page(uint64_t start);
  void place(ObjectId id);
  void unplace(ObjectId id);
  void heat(Page& page);
  bool try_to_cool(Page& page);
  bool compare(Page& page);
  void see(Page& page, size_t word, uint64_t value);
  std::vector<uint64_t> find_new_addresses(const Collection& collection) const;
  void protect_and_compare_all(bool is_minor);

  EventQueue& events_;
  std::vector<Object> objects_ = {Object()};
  std::vector<ObjectId> unused_ids_;
  // A Page, or else twice the id of an object without references that covers it all, plus one.
  PageTable<uint64_t> table_;
  std::vector<std::unique_ptr<Page>> pages_;
  std::vector<std::unique_ptr<Page>> spare_pages_;  // Or the nursery's would go back to the system each time.
  Page* hot_ = nullptr;
  std::unordered_map<uint64_t, uint32_t> exposures_;
  uint64_t lowest_ = UINT64_MAX;
  uint64_t highest_ = 0;
  uint64_t extent_ = 0;
  uint64_t page_epoch_ = 0;
  uint64_t comparisons_ = 0;
};

}  // namespace jitscope::mono
