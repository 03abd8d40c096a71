#pragma once

// Passes rows of integers from the thread that parses them to a second thread, in batches and in order.

#include <cstddef>
#include <cstdint>
#include <future>
#include <utility>
#include <vector>

namespace jitscope::interop {

// `Take` gets each row and its end offset in the file. What it throws comes out of a later add() or finish().
template <class Take>
class RowPipeline {
 public:
  RowPipeline(size_t width, Take take) : width_(width), take_(std::move(take)) {}

  // `end_of(i)` gives the end offset of the row with that index in `values`.
  template <class EndOf>
  void add(const uint64_t* values, size_t rows, EndOf end_of) {
    filling_.values.insert(filling_.values.end(), values, values + rows * width_);
    const size_t first = filling_.ends.size();
    filling_.ends.resize(first + rows);
    for (size_t row = 0; row < rows; ++row) filling_.ends[first + row] = end_of(row);
    if (filling_.values.size() < kBatchValues) return;
    wait();
    std::swap(filling_, passed_);
    taken_ = std::async([this] { take_all(passed_); });
  }

  // The last batch stays on this thread, so a short array needs no other.
  void finish() {
    wait();
    take_all(filling_);
  }

 private:
  static constexpr size_t kBatchValues = 128 << 10;

  // Each is on its own cache line, since the two threads write to them.
  struct alignas(64) Batch {
    std::vector<uint64_t> values;
    std::vector<uint64_t> ends;
  };

  void wait() {
    if (!taken_.valid()) return;
    // After an error, the later rows must not be taken.
    Batch later = std::exchange(filling_, {});
    taken_.get();
    filling_ = std::move(later);
  }

  void take_all(Batch& batch) {
    for (size_t row = 0; row < batch.ends.size(); ++row) take_(&batch.values[row * width_], batch.ends[row]);
    batch.values.clear();
    batch.ends.clear();
  }

  size_t width_;
  Take take_;
  Batch filling_;
  Batch passed_;
  std::future<void> taken_;  // Last, so that its destructor waits before the rest goes.
};

}  // namespace jitscope::interop
