#pragma once

#include <sys/mman.h>

#include <atomic>

#include "arch/machine.h"
#include "base/signal_safe.h"

namespace jitscope::capture {

// A global pointer that the kernel sets to null in every child process. A child of _Fork() or of the clone
// system call has neither our threads nor the channel, and runs no fork handler that could clear the pointer.
// The object fills a page of .bss, because MADV_WIPEONFORK works only on anonymous memory.
template <class T>
class alignas(kMaxPageSize) WipedOnFork {
 public:
  SIGNAL_SAFE T* get(std::memory_order order = std::memory_order_seq_cst) const {
    return pointer_.load(order);
  }

  // Returns the earlier value.
  T* set(T* pointer) {
    if (pointer != nullptr) madvise(this, sizeof *this, MADV_WIPEONFORK);
    return pointer_.exchange(pointer);
  }

 private:
  std::atomic<T*> pointer_ = nullptr;
};

}  // namespace jitscope::capture
