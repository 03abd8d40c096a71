#pragma once

// The C++ memory model, for threads that take turns. An atomic load returns any value that the model allows,
// however old. Other accesses are checked for data races with vector clocks.
//
// A load never sees a store that comes later in the turns, so "load buffering" is left out.

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

namespace jitscope::weak_memory {

constexpr size_t kMaxThreads = 4;

// What the model ignores, so that a test can show that the code needs it.
enum class Ignoring { nothing, acquire, release, sequential_consistency };

class MemoryModel {
 public:
  MemoryModel(uint64_t seed, Ignoring ignoring);

  void switch_to(size_t thread) { thread_ = thread; }

  void read(uintptr_t address, size_t size) { check(address, size, kRead); }
  void write(uintptr_t address, size_t size) { check(address, size, kWrite); }
  void free(uintptr_t address, size_t size);

  // `newest` is what real memory holds at the address.
  uint64_t load(uintptr_t address, uint64_t newest, std::memory_order order);
  void store(uintptr_t address, uint64_t newest, uint64_t value, std::memory_order order);
  void modify(uintptr_t address, uint64_t newest, uint64_t value, std::memory_order order);
  void release_fence() { fenced_[thread_] = clocks_[thread_]; }

  void fail(const char* fault);
  const std::string& first_fault() const { return first_fault_; }

 private:
  using Clock = std::array<uint32_t, kMaxThreads>;

  static constexpr unsigned kRead = 0;
  static constexpr unsigned kWrite = 1;
  static constexpr unsigned kAtomic = 2;
  static constexpr size_t kCellSize = 4;

  struct Store {
    uint64_t value = 0;
    bool is_sequential = false;
    Clock released{};
    Clock first_seen{};  // When each thread wrote or first read it, or 0.
  };

  struct Cell {
    std::array<Clock, 4> last_access{};  // By kind.
    std::vector<Store> stores;           // The atomic ones since the last plain write, oldest first.
    bool is_freed = false;
  };

  void check(uintptr_t address, size_t size, unsigned kind);
  std::vector<Store>& stores_at(uintptr_t address, uint64_t newest, unsigned kind);
  void see(Store& store, std::memory_order order);
  void append(std::vector<Store>& stores, uint64_t value, Clock released, std::memory_order order);
  bool is_sequential(std::memory_order order) const;

  std::mt19937_64 random_;
  Ignoring ignoring_;
  size_t thread_ = 0;
  std::array<Clock, kMaxThreads> clocks_{};
  std::array<Clock, kMaxThreads> fenced_{};
  std::unordered_map<uintptr_t, Cell> cells_;
  std::string first_fault_;
};

}  // namespace jitscope::weak_memory
