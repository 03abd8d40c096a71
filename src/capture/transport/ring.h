#pragma once

// A queue of variable-size messages in memory that two processes share.
//
//  - Any number of threads and signal handlers write, without locks; one thread reads.
//  - Messages are read in the order in which they were reserved.
//  - A writer can die at any instruction. Once all are gone, the reader still gets every finished message.
//  - The reader distrusts the memory: a program that scribbles on it cannot make the reader fault.
//
// A message is an 8-byte header (size, finished bit) and its bytes, padded to 8. The reader zeroes what it
// has consumed and a writer stores its header first, so space that is reserved but unused is all zeros.
//
// The reader can send the writers of an empty ring back to its start. A ring that is drained often therefore
// touches only its first pages, and the rest takes no memory until a burst needs it.

#include <atomic>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "base/signal_safe.h"

namespace jitscope::capture {

// Both only grow.
struct RingCursors {
  alignas(64) std::atomic<uint64_t> reserved;
  alignas(64) std::atomic<uint64_t> consumed;
};

class Ring {
 public:
  // Room for one message, which must be filled exactly and then committed.
  class SIGNAL_SAFE Slot {
   public:
    explicit operator bool() const { return ring_ != nullptr; }
    void push_back(char byte) { *ring_->at(position_++) = byte; }
    void append(const char* bytes, size_t size);
    void commit();
    uint64_t start() const { return start_; }

   private:
    friend class Ring;
    Ring* ring_ = nullptr;
    uint64_t start_ = 0;
    uint64_t position_ = 0;
  };

  enum class Writers { alive, gone };

  // `memory` is zeroed, 8-aligned, and its size is a power of two.
  Ring(RingCursors& cursors, std::span<char> memory) : cursors_(cursors), memory_(memory) {}

  size_t capacity() const { return memory_.size(); }
  size_t max_message_size() const { return capacity() / 2; }
  uint64_t consumed() const { return cursors_.consumed.load(std::memory_order_relaxed); }

  // The slot is false if the message would not leave `keep_free` bytes.
  SIGNAL_SAFE Slot reserve(size_t size, size_t keep_free = 0);

  // Passes on the finished messages, stopping at an unfinished one while its writer may be alive. Returns
  // false if the memory is corrupt.
  bool drain(Writers writers, const std::function<void(std::string_view)>& receive);

  // Skips to the start of the memory, and advances consumed() to match. Returns false if the ring is not
  // empty.
  bool rewind();

 private:
  char* at(uint64_t position) const { return &memory_[position & (capacity() - 1)]; }
  size_t before_wrap(uint64_t position, size_t size) const;
  std::atomic_ref<uint64_t> header_at(uint64_t position) const;
  void release(size_t size);

  RingCursors& cursors_;
  std::span<char> memory_;
  uint64_t read_position_ = 0;  // The reader's own copy of `consumed`.
  std::string message_;
};

}  // namespace jitscope::capture
