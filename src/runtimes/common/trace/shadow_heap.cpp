#include "common/trace/shadow_heap.h"

#include <tsl/robin_map.h>

#include <algorithm>
#include <utility>

#include "common/trace/changes.h"

namespace jitscope::runtimes {
namespace {

// A fault and two calls of mprotect cost about as much as two hundred comparisons of a page.
constexpr uint32_t kFirstQuietLimit = 32;
constexpr uint32_t kMaxQuietLimit = 256;
constexpr uint32_t kTooSoon = 128;

uint64_t outside_slot(const ShadowHeap::Object& object, size_t index) {
  constexpr uint64_t kAfterAllWords = uint64_t{1} << 32;
  return (object.references->has_words() ? kAfterAllWords : 0) + index;
}

// No word from here on is a reference.
uint64_t end_of_references(const ShadowHeap::Object& object) {
  const ReferenceMap& map = *object.references;
  return object.address +
         (!map.fields.empty() || map.is_variable ? object.size : 8 * map.element_at(object.length));
}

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
  watch(id);
  return id;
}

void ShadowHeap::watch(ObjectId id) {
  const Object& object = objects_[id];
  if (!object.references->has_words()) return;
  for (uint64_t start = page_start(object.address); start < end_of_references(object); start += page_size()) {
    if (Page& page = *page_at(start); !page.is_hot) {
      guard_.open(start);
      heat(page);
    }
  }
}

void ShadowHeap::reshape(ObjectId id, uint64_t address, uint64_t size, const ReferenceMap& references,
                         uint64_t length) {
  Object& object = objects_[id];
  const Object old = object;
  if (old.references->has_outside_references) set_outside_references(id, {});
  std::vector<std::pair<uint64_t, ObjectId>> targets;
  for_each_reference(old, [&](uint64_t at) {
    if (target_at(at) != 0) targets.emplace_back(at, target_at(at));
  });
  unplace(id);
  object.trimmed_words += (address - old.address) / 8;
  object.address = address;
  object.size = size;
  object.references = &references;
  object.length = length;
  place(id);
  watch(id);
  const bool has_ephemerons = old.references->has_ephemerons || references.has_ephemerons;
  for (const auto& [at, target] : targets) {
    Page* page = page_at(at);
    if (!has_ephemerons && at - address < size && page != nullptr && page->is_reference[word_in_page(at)]) {
      target_at(at) = target;
      page->words[word_in_page(at)] = kUnseen;
    } else if (old.is_in_ephemeron(at)) {
      events_.ephemeron(id, old.element_of(at), 0, 0);
    } else {
      events_.store(id, slot_at(old, at), target, 0);
    }
  }
}

void ShadowHeap::set_outside_references(ObjectId id, std::span<const uint64_t> words) {
  std::vector<ObjectId>& targets = outside_targets_[id];
  targets.resize(std::max(targets.size(), words.size()));
  for (size_t i = 0; i < targets.size(); ++i) {
    const ObjectId now = i < words.size() ? target(words[i]) : 0;
    if (now != targets[i])
      events_.store(id, outside_slot(objects_[id], i), std::exchange(targets[i], now), now);
  }
  targets.resize(words.size());
}

// An empty page has no owners and no references, and `place` sets the rest where it matters.
ShadowHeap::Page& ShadowHeap::add_page(uint64_t start) {
  if (spare_pages_.empty()) spare_pages_.push_back(std::make_unique<Page>());
  Page& page = *pages_.emplace_back(std::move(spare_pages_.back()));
  spare_pages_.pop_back();
  page.start = start;
  page.quiet_limit = 0;
  std::ranges::fill(page.words, 0);
  return page;
}

void ShadowHeap::place(ObjectId id) {
  const Object& object = objects_[id];
  const uint64_t end = object.address + object.size;
  for (uint64_t start = page_start(object.address); start < end; start += page_size()) {
    const uint64_t from = std::max(start, object.address);
    const uint64_t size = std::min(start + page_size(), end) - from;
    uint64_t& entry = table_[start];
    if (entry == 0) {
      ++page_epoch_;
      lowest_ = std::min(lowest_, start);
      highest_ = std::max(highest_, start);
      extent_ = highest_ + page_size() - lowest_;
    }
    if (entry == 0 && size == page_size() &&
        (!object.references->has_words() || start >= end_of_references(object))) {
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
  if (object.references->is_variable) set_variable(object, true);
}

void ShadowHeap::set_variable(const Object& object, bool is_variable) {
  for (uint64_t address = object.address; address < object.address + object.size; address += 8) {
    page_at(address)->is_variable[word_in_page(address)] = is_variable;
    page_at(address)->words[word_in_page(address)] = kUnseen;
  }
}

void ShadowHeap::unplace(ObjectId id) {
  const Object& object = objects_[id];
  if (object.references->is_variable) set_variable(object, false);
  for_each_reference(
      object, [&](uint64_t address) { page_at(address)->is_reference[word_in_page(address)] = false; });
  const uint64_t end = object.address + object.size;
  for (uint64_t start = page_start(object.address); start < end; start += page_size()) {
    Page* page = page_at(start);
    if (page == nullptr) {
      table_[start] = 0;
      continue;
    }
    const uint64_t from = std::max(start, object.address);
    std::fill_n(&page->owners[word_in_page(from)], (std::min(start + page_size(), end) - from) / 8, 0);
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
  for (const uint64_t start : guard_.take_written()) {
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
  if (exposures_.contains(page.start) || !guard_.protect(page.start, 1)) return false;
  page.is_hot = false;
  compare(page);  // A thread in native code may have written meanwhile.
  return true;
}

bool ShadowHeap::compare(Page& page) {
  return for_each_change(memory_at(page.start), page.words.data(), page.words.size(),
                         [&](size_t word, uint64_t value) { see(page, word, value); });
}

void ShadowHeap::see(Page& page, size_t word, uint64_t value) {
  page.words[word] = value;
  if (!page.is_reference[word]) {
    if (page.is_variable[word] && (varied_.empty() || varied_.back() != page.owners[word]))
      varied_.push_back(page.owners[word]);
    return;
  }
  const ObjectId now = target(value);
  const ObjectId before = std::exchange(page.targets[word], now);
  if (now == before) return;
  const ObjectId holder = page.owners[word];
  const Object& object = objects_[holder];
  const uint64_t address = page.start + 8 * word;
  if (object.is_in_ephemeron(address)) return see_ephemeron(holder, object.element_of(address));
  events_.store(holder, slot_at(object, address), before, now);
}

// It reads both words. Half of a change would pair the old value with a new key, such as that of all empty
// entries.
void ShadowHeap::see_ephemeron(ObjectId table, uint64_t index) {
  const ReferenceMap& map = *objects_[table].references;
  const auto read = [&](uint32_t field) {
    const uint64_t at = objects_[table].address + 8 * (map.element_at(index) + field);
    const uint64_t value = page_at(at)->words[word_in_page(at)] =
        __atomic_load_n(memory_at(at), __ATOMIC_RELAXED);
    return target_at(at) = target(value);
  };
  events_.ephemeron(table, index, read(map.element_fields[0]), read(map.element_fields[1]));
}

void ShadowHeap::expose(uint64_t page) {
  if (exposures_[page]++ == 0) guard_.open(page);
}

void ShadowHeap::unexpose(uint64_t page) {
  if (--exposures_[page] == 0) exposures_.erase(page);
}

// ---- Collections ----

void ShadowHeap::open_all() {
  for (const auto& page : pages_) guard_.open_run(page->start);
}

std::vector<uint64_t> find_new_addresses(const ShadowHeap& heap, std::span<const uint64_t> moves,
                                         std::span<const uint64_t> survivors, bool is_minor) {
  std::vector<uint64_t> addresses(heap.id_limit());
  for (ObjectId id = 1; is_minor && id < addresses.size(); ++id)
    addresses[id] = heap[id].is_young ? 0 : heap[id].address;
  // An object may move twice, or to where another was, so each move is looked up among the earlier ones.
  tsl::robin_map<uint64_t, ObjectId> arrived(moves.size());
  const auto id_at = [&](uint64_t address) {
    if (const auto found = arrived.find(address / 8); found != arrived.end()) return found->second;
    const ObjectId id = heap.owner(address);
    return heap[id].address == address ? id : 0;
  };
  for (size_t i = 0; i + 1 < moves.size(); i += 2) {
    const ObjectId id = id_at(moves[i]);
    arrived.insert_or_assign(moves[i + 1] / 8, id);
    if (is_minor) addresses[id] = moves[i + 1];
  }
  for (const uint64_t address : survivors) addresses[id_at(address)] = address;
  return addresses;
}

std::vector<ObjectId> ShadowHeap::follow_collection(std::span<const uint64_t> addresses, bool is_minor) {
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
  // The engine may have given an empty page back to the system.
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
  protect_and_compare_all(is_minor);
  forget_outside_references_to_the_gone();
  return gone;
}

void ShadowHeap::protect_and_compare_all(bool is_minor) {
  guard_.take_written();
  std::vector<Page*> watched;
  for (const auto& page : pages_) {
    if (page->is_reference.any() || page->is_variable.any()) watched.push_back(page.get());
  }
  std::sort(watched.begin(), watched.end(), [](const Page* a, const Page* b) { return a->start < b->start; });
  for (size_t first = 0, end = 0; first < watched.size(); first = end) {
    while (end < watched.size() &&
           watched[end]->start == watched[first]->start + (end - first) * page_size() &&
           !exposures_.contains(watched[end]->start))
      ++end;
    if (end > first && guard_.protect(watched[first]->start, end - first)) continue;
    end = std::max(end, first + 1);
    for (size_t i = first; i < end; ++i) heat(*watched[i]);
  }
  for (Page* page : watched) {
    // Only a major collection moves one object to where another was, so that an unchanged word means another.
    if (!is_minor) std::ranges::fill(page->words, kUnseen);
    compare(*page);
  }
}

// An engine may hold those weakly, and clear them with no word to the adapter.
void ShadowHeap::forget_outside_references_to_the_gone() {
  std::erase_if(outside_targets_, [&](const auto& entry) { return objects_[entry.first].address == 0; });
  for (auto& [id, targets] : outside_targets_) {
    for (size_t i = 0; i < targets.size(); ++i) {
      if (targets[i] != 0 && objects_[targets[i]].address == 0)
        events_.store(id, outside_slot(objects_[id], i), std::exchange(targets[i], 0), 0);
    }
  }
}

void ShadowHeap::release(std::span<const ObjectId> ids) {
  unused_ids_.insert(unused_ids_.end(), ids.rbegin(), ids.rend());
}

}  // namespace jitscope::runtimes
