// heap_trace OBJECTS: traces a mutator with a table of 100,000 long-lived objects and a moving nursery.
//
// Each object is linked to the one before it, in chains of four. One chain in eight replaces a random entry
// of the table.

#include <jitscope/jitscope.h>

#include <array>
#include <cstdlib>
#include <random>
#include <utility>
#include <vector>

namespace {

constexpr uint64_t kChain = 4;
constexpr uint64_t kTableSize = 100'000 / kChain;
constexpr uint64_t kNurseryChains = 16'384;
constexpr uint64_t kTable = 1;
constexpr uint64_t kNursery = 0x1000;
constexpr uint64_t kSize = 32;

class Mutator {
 public:
  Mutator() {
    jitscope_trace_born(kTable, 8 * kTableSize, 0);
    jitscope_trace_root(0, kTable);
  }

  void add_chain() {
    if (slots_.size() == kNurseryChains) collect();
    const uint64_t first = kNursery + slots_.size() * kChain * kSize;
    uint64_t head = 0;
    for (uint64_t object = first; object < first + kChain * kSize; object += kSize) {
      jitscope_trace_born(object, kSize, 0);
      if (head != 0) jitscope_trace_store(object, 0, 0, head);
      jitscope_trace_root(std::exchange(head, object), object);
    }
    const uint64_t slot = slots_.emplace_back(random_() % (8 * kTableSize));
    if (slot < kTableSize) {
      jitscope_trace_store(kTable, slot, table_[slot], head);
      if (table_[slot] >= kOldSpace) garbage_.push_back(table_[slot]);
      table_[slot] = head;
    }
    jitscope_trace_root(head, 0);
  }

 private:
  static constexpr uint64_t kOldSpace = uint64_t{1} << 32;

  void collect() {
    jitscope_trace_collection_begin();
    uint64_t head = kNursery - kSize;
    for (const uint64_t slot : std::exchange(slots_, {})) {
      head += kChain * kSize;
      if (slot >= kTableSize || table_[slot] != head) {
        garbage_.push_back(head);
        continue;
      }
      table_[slot] = top_ += kChain * kSize;
      for (uint64_t i = 0; i < kChain; ++i) jitscope_trace_moved(head - i * kSize, top_ - i * kSize);
    }
    for (const uint64_t dead : std::exchange(garbage_, {})) {
      const std::array<uint64_t, kChain> objects = {dead, dead - kSize, dead - 2 * kSize, dead - 3 * kSize};
      jitscope_trace_freed(objects.data(), objects.size());
    }
    jitscope_trace_collection_end();
  }

  std::mt19937_64 random_;
  std::vector<uint64_t> table_ = std::vector<uint64_t>(kTableSize);
  std::vector<uint64_t> slots_;  // Of each chain in the nursery; most are outside the table.
  std::vector<uint64_t> garbage_;
  uint64_t top_ = kOldSpace;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2 || jitscope_attach("bench", nullptr) != JITSCOPE_OK) return 2;
  if (jitscope_heap_trace_begin(0) != JITSCOPE_OK) return 1;
  Mutator mutator;
  for (uint64_t left = std::strtoull(argv[1], nullptr, 10) / kChain; left > 0; --left) mutator.add_chain();
  return jitscope_heap_trace_end() == JITSCOPE_OK ? 0 : 1;
}
