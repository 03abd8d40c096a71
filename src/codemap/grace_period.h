#pragma once

// Tells a writer when it may free memory that it has unlinked, as in read-copy-update (RCU).
//
// Readers never wait, and may be signal handlers that interrupt the writer. Each reader increments a counter
// for the current phase. After two successful calls of try_advance(), no reader can still see what was
// unlinked before them. Only one thread at a time may advance.

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <thread>

namespace jitscope {

class GracePeriod {
 public:
  // Shared pointers must be loaded and stored with sequential consistency.
  class Reader {
   public:
    explicit Reader(GracePeriod& grace) : count_(grace.own_stripe().readers[grace.phase_.load()]) {
      ++count_;
    }
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
    ~Reader() { count_.fetch_sub(1, std::memory_order_release); }

   private:
    std::atomic<uint32_t>& count_;
  };

  bool try_advance() {
    const unsigned next = phase_.load() ^ 1U;
    for (const Stripe& stripe : stripes_) {
      if (stripe.readers[next].load() != 0) return false;
    }
    phase_.store(next);
    return true;
  }

  // For the child of a fork, where the other threads are gone.
  void forget_readers() {
    for (Stripe& stripe : stripes_) stripe.readers[0] = stripe.readers[1] = 0;
  }

 private:
  // Threads are spread over the stripes, so that they rarely contend for a cache line.
  struct alignas(64) Stripe {
    std::array<std::atomic<uint32_t>, 2> readers{};
  };

  Stripe& own_stripe() {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    return stripes_[(reinterpret_cast<uint64_t>(__builtin_thread_pointer()) >> 12) * kGoldenRatio >> 60];
  }

  std::array<Stripe, 16> stripes_{};
  std::atomic<unsigned> phase_ = 0;
};

// Waits for a whole grace period. Returns false if a reader seems to be stuck or suspended.
inline bool await_readers(GracePeriod& grace) {
  for (int phases = 0, naps = 0; phases < 2;) {
    if (grace.try_advance()) {
      ++phases;
      continue;
    }
    if (++naps > 1000) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

}  // namespace jitscope
