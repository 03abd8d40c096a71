#include "memory_model.h"

#include <algorithm>

namespace jitscope::weak_memory {
namespace {

template <class Clock>
void join(Clock& clock, const Clock& other) {
  for (size_t thread = 0; thread < kMaxThreads; ++thread)
    clock[thread] = std::max(clock[thread], other[thread]);
}

}  // namespace

MemoryModel::MemoryModel(uint64_t seed, Ignoring ignoring) : random_(seed), ignoring_(ignoring) {
  for (size_t thread = 0; thread < kMaxThreads; ++thread) clocks_[thread][thread] = 1;
}

void MemoryModel::fail(const char* fault) {
  if (first_fault_.empty()) first_fault_ = fault;
}

void MemoryModel::check(uintptr_t address, size_t size, unsigned kind) {
  Clock& now = clocks_[thread_];
  ++now[thread_];
  for (uintptr_t index = address / kCellSize; size > 0 && index * kCellSize < address + size; ++index) {
    Cell& cell = cells_[index];
    if (cell.is_freed) fail("a use after free");
    for (unsigned other = 0; other < cell.last_access.size(); ++other) {
      if (((kind | other) & kWrite) == 0 || (kind & other & kAtomic) != 0) continue;
      if (!std::ranges::equal(cell.last_access[other], now, std::less_equal())) fail("a data race");
    }
    cell.last_access[kind][thread_] = now[thread_];
    if (kind == kWrite) cell.stores.clear();
  }
}

void MemoryModel::free(uintptr_t address, size_t size) {
  write(address, size);
  for (size_t offset = 0; offset < size; offset += kCellSize)
    cells_[(address + offset) / kCellSize].is_freed = true;
}

std::vector<MemoryModel::Store>& MemoryModel::stores_at(uintptr_t address, uint64_t newest, unsigned kind) {
  check(address, 1, kind | kAtomic);
  std::vector<Store>& stores = cells_[address / kCellSize].stores;
  if (stores.empty()) stores.push_back({newest});
  return stores;
}

bool MemoryModel::is_sequential(std::memory_order order) const {
  return order == std::memory_order_seq_cst && ignoring_ != Ignoring::sequential_consistency;
}

void MemoryModel::see(Store& store, std::memory_order order) {
  Clock& now = clocks_[thread_];
  if (store.first_seen[thread_] == 0) store.first_seen[thread_] = now[thread_];
  const bool acquires = order != std::memory_order_relaxed && order != std::memory_order_release;
  if (acquires && ignoring_ != Ignoring::acquire) join(now, store.released);
}

void MemoryModel::append(std::vector<Store>& stores, uint64_t value, Clock released,
                         std::memory_order order) {
  const bool releases = order != std::memory_order_relaxed && order != std::memory_order_acquire;
  if (ignoring_ != Ignoring::release) join(released, releases ? clocks_[thread_] : fenced_[thread_]);
  stores.push_back({value, is_sequential(order), released});
  see(stores.back(), std::memory_order_relaxed);
}

uint64_t MemoryModel::load(uintptr_t address, uint64_t newest, std::memory_order order) {
  std::vector<Store>& stores = stores_at(address, newest, kRead);
  const auto hides_older_ones = [&](const Store& store) {
    for (size_t thread = 0; thread < kMaxThreads; ++thread) {
      if (store.first_seen[thread] != 0 && store.first_seen[thread] <= clocks_[thread_][thread]) return true;
    }
    return store.is_sequential && is_sequential(order);
  };
  size_t oldest = stores.size() - 1;
  while (oldest > 0 && !hides_older_ones(stores[oldest])) --oldest;
  Store& store = random_() % 2 == 0 ? stores.back() : stores[oldest + random_() % (stores.size() - oldest)];
  see(store, order);
  return store.value;
}

void MemoryModel::store(uintptr_t address, uint64_t newest, uint64_t value, std::memory_order order) {
  append(stores_at(address, newest, kWrite), value, {}, order);
}

// It reads the newest store, and passes on what that one released.
void MemoryModel::modify(uintptr_t address, uint64_t newest, uint64_t value, std::memory_order order) {
  std::vector<Store>& stores = stores_at(address, newest, kWrite);
  see(stores.back(), order);
  append(stores, value, stores.back().released, order);
}

}  // namespace jitscope::weak_memory
