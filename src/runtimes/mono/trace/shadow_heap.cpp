#include "mono/trace/shadow_heap.h"

#include <tsl/robin_map.h>

#include <algorithm>
#include <utility>

#include "mono/trace/changes.h"
#include "mono/trace/write_guard.h"

namespace jitscope::mono {
namespace {

// A fault and two calls of mprotect cost about as much as two hundred comparisons of a page.
constexpr uint32_t kFirstQuietLimit = 32;
constexpr uint32_t kMaxQuietLimit = 256;
constexpr uint32_t kTooSoon = 128;

const uint64_t* memory_at(uint64_t address) { return reinterpret_cast<const uint64_t*>(address); }

}  // namespace

template <class Visit>
void ShadowHeap::for_each_reference(const Object& object, Visit visit) const {
  object.references->for_each(object.length, [&](uint64_t word) { visit(object.address + 8 * word); });
}

ObjectId ShadowHeap::add(const Object& object) {
  if (unused_ids_.empty()) {
    if (objects_.size() > INT32_MAX) throw std::bad_alloc();
    unused_ids_.push_back(static_cast<ObjectId>(objects_.size()));
    objects_.emplace_back();
  }
  const ObjectId id = unused_ids_.back();
  unused_ids_.pop_back();
  objects_[id] = object;
  place(id);
  if (object.references->words.empty()) return id;
  for (uint64_t start = page_start(object.address); start < object.address + object.size;
       start += kPageSize) {
    if (Page& page = *page_at(start); !page.is_hot) {
      write_guard::open(start);
      heat(page);
    }
  }
  return id;
}

// An empty page has no owners and no references, and `place` sets the rest where it matters.
ShadowHeap::Page& ShadowHeap::add_page(uint64_t start) {
  if (spare_pages_.empty()) spare_pages_.push_back(std::make_unique<Page>());
  Page& page = *pages_.emplace_back(std::move(spare_pages_.back()));
  spare_pages_.pop_back();
  page.start = start;
  page.quiet_limit = 0;
  page.words.fill(0);
  return page;
}

void ShadowHeap::place(ObjectId id) {
  const Object& object = objects_[id];
  const uint64_t end = object.address + object.size;
  for (uint64_t start = page_start(object.address); start < end; start += kPageSize) {
    const uint64_t from = std::max(start, object.address);
    const uint64_t size = std::min(start + kPageSize, end) - from;
    uint64_t& entry = table_[start];
    if (entry == 0) {
      ++page_epoch_;
      lowest_ = std::min(lowest_, start);
      highest_ = std::max(highest_, start);
      extent_ = highest_ + kPageSize - lowest_;
    }
    if (entry == 0 && size == kPageSize && object.references->words.empty()) {
      entry = 2 * uint64_t{id} + 1;
      continue;
    }
    if (entry == 0) entry = reinterpret_cast<uint64_t>(&add_page(start));
    Page& page = *page_at(start);
    std::fill_n(&page.owners[word_in_page(from)], size / 8, id);
    ++page.object_count;
  }
  for_each_reference(object, [&](uint64_t address) {
    Page& page = *page_at(address);
    page.is_reference[word_in_page(address)] = true;
    page.words[word_in_page(address)] = 0;
    page.targets[word_in_page(address)] = 0;
  });
}

void ShadowHeap::unplace(ObjectId id) {
  const Object& object = objects_[id];
  for_each_reference(
      object, [&](uint64_t address) { page_at(address)->is_reference[word_in_page(address)] = false; });
  const uint64_t end = object.address + object.size;
  for (uint64_t start = page_start(object.address); start < end; start += kPageSize) {
    Page* page = page_at(start);
    if (page == nullptr) {
      table_[start] = 0;
      continue;
    }
    const uint64_t from = std::max(start, object.address);
    std::fill_n(&page->owners[word_in_page(from)], (std::min(start + kPageSize, end) - from) / 8, 0);
    --page->object_count;
  }
}

// ---- Finding stores ----

void ShadowHeap::heat(Page& page) {
  if (std::exchange(page.is_hot, true)) return;
  // It waits longer next time if it cooled too soon.
  const bool is_soon = page.quiet_limit != 0 && comparisons_ - page.last_seen < kTooSoon;
  page.quiet_limit =
      std::clamp(is_soon ? 2 * page.quiet_limit : page.quiet_limit / 2, kFirstQuietLimit, kMaxQuietLimit);
  page.last_seen = comparisons_;
  page.next_hot = std::exchange(hot_, &page);
}

void ShadowHeap::find_stores() {
  ++comparisons_;
  for (const uint64_t start : write_guard::take_written()) {
    if (Page* page = page_at(start)) heat(*page);
  }
  for (Page** link = &hot_; *link != nullptr;) {
    Page& page = **link;
    if (compare(page)) page.last_seen = comparisons_;
    if (comparisons_ - page.last_seen > page.quiet_limit && try_to_cool(page)) {
      *link = page.next_hot;
    } else {
      link = &page.next_hot;
    }
  }
}

bool ShadowHeap::try_to_cool(Page& page) {
  page.last_seen = comparisons_;
  if (exposures_.contains(page.start) || !write_guard::protect(page.start, 1)) return false;
  page.is_hot = false;
  compare(page);  // A thread in native code may have written meanwhile.
  return true;
}

bool ShadowHeap::compare(Page& page) {
  return for_each_change(memory_at(page.start), page.words.data(), kWords,
                         [&](size_t word, uint64_t value) { see(page, word, value); });
}

void ShadowHeap::see(Page& page, size_t word, uint64_t value) {
  page.words[word] = value;
  if (!page.is_reference[word]) return;
  const ObjectId target = owner(value);
  const ObjectId old_target = std::exchange(page.targets[word], target);
  if (target == old_target) return;
  const ObjectId holder = page.owners[word];
  const Object& object = objects_[holder];
  const uint64_t own_word = (page.start + 8 * word - object.address) / 8;
  if (!object.references->has_ephemerons)
    return events_.store(holder, own_word - ReferenceMap::kHeaderWords, old_target, target);
  const uint64_t key = object.address + own_word / 2 * 16;
  // Half of a change would pair the old value with a new key, such as that of all empty entries.
  const uint64_t partner = own_word % 2 == 0 ? key + 8 : key;
  uint64_t& copy = page_at(partner)->words[word_in_page(partner)];
  copy = __atomic_load_n(memory_at(partner), __ATOMIC_RELAXED);
  target_at(partner) = owner(copy);
  events_.ephemeron(holder, own_word / 2, target_at(key), target_at(key + 8));
}

void ShadowHeap::expose(uint64_t page) {
  if (exposures_[page]++ == 0) write_guard::open(page);
}

void ShadowHeap::unexpose(uint64_t page) {
  if (--exposures_[page] == 0) exposures_.erase(page);
}

// ---- Collections ----

void ShadowHeap::open_all() {
  for (const auto& page : pages_) write_guard::open_run(page->start);
}

// By id; 0 for those that are gone.
std::vector<uint64_t> ShadowHeap::find_new_addresses(const Collection& collection) const {
  const auto& [is_minor, moves, survivors] = collection;
  std::vector<uint64_t> addresses(objects_.size());
  for (ObjectId id = 1; is_minor && id < objects_.size(); ++id)
    addresses[id] = objects_[id].is_young ? 0 : objects_[id].address;
  // An object may move twice, or to where another was, so each move is looked up among the earlier ones.
  tsl::robin_map<uint64_t, ObjectId> arrived(moves.size());
  const auto id_at = [&](uint64_t address) {
    if (const auto found = arrived.find(address / 8); found != arrived.end()) return found->second;
    const ObjectId id = owner(address);
    return objects_[id].address == address ? id : 0;
  };
  for (size_t i = 0; i + 1 < moves.size(); i += 2) {
    const ObjectId id = id_at(moves[i]);
    arrived.insert_or_assign(moves[i + 1] / 8, id);
    if (is_minor) addresses[id] = moves[i + 1];
  }
  for (const uint64_t address : survivors) addresses[id_at(address)] = address;
  return addresses;
}

std::vector<ObjectId> ShadowHeap::follow_collection(const Collection& collection) {
  const std::vector<uint64_t> addresses = find_new_addresses(collection);
  std::vector<ObjectId> gone;
  std::vector<ObjectId> moved;
  std::vector<ObjectId> targets;
  for (ObjectId id = 1; id < objects_.size(); ++id) {
    Object& object = objects_[id];
    if (addresses[id] == object.address) continue;
    if (addresses[id] != 0)
      for_each_reference(object, [&](uint64_t at) { targets.push_back(target_at(at)); });
    unplace(id);
    object.address = addresses[id];
    (object.address != 0 ? moved : gone).push_back(id);
  }
  // Mono may have given an empty page back to the system.
  hot_ = nullptr;
  for (auto& page : pages_) {
    page->is_hot = false;
    if (page->object_count != 0) continue;
    table_[page->start] = 0;
    spare_pages_.push_back(std::move(page));
  }
  std::erase(pages_, nullptr);
  auto target = targets.begin();
  for (const ObjectId id : moved) {
    place(id);
    for_each_reference(objects_[id], [&](uint64_t at) {
      target_at(at) = *target++;
      page_at(at)->words[word_in_page(at)] = kUnseen;
    });
  }
  protect_and_compare_all(collection.is_minor);
  return gone;
}

void ShadowHeap::protect_and_compare_all(bool is_minor) {
  write_guard::take_written();
  std::vector<Page*> watched;
  for (const auto& page : pages_) {
    if (page->is_reference.any()) watched.push_back(page.get());
  }
  std::sort(watched.begin(), watched.end(), [](const Page* a, const Page* b) { return a->start < b->start; });
  for (size_t first = 0, end = 0; first < watched.size(); first = end) {
    while (end < watched.size() && watched[end]->start == watched[first]->start + (end - first) * kPageSize &&
           !exposures_.contains(watched[end]->start))
      ++end;
    if (end > first && write_guard::protect(watched[first]->start, end - first)) continue;
    end = std::max(end, first + 1);
    for (size_t i = first; i < end; ++i) heat(*watched[i]);
  }
  for (Page* page : watched) {
    // Only a major collection moves one object to where another was, so that an unchanged word means another.
    if (!is_minor) page->words.fill(kUnseen);
    compare(*page);
  }
}

void ShadowHeap::release(std::span<const ObjectId> ids) {
  unused_ids_.insert(unused_ids_.end(), ids.rbegin(), ids.rend());
}

}  // namespace jitscope::mono
