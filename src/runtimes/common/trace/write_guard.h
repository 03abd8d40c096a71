#pragma once

#include <cstdint>

#include "common/trace/mapped_vector.h"

namespace jitscope::runtimes {

// Detects writes to pages, by making them read-only until the first write. A page must be readable and
// writable, and not executable. Any thread may fault, but only one at a time may use a guard. No member calls
// malloc.
class WriteGuard {
 public:
  // Puts a handler of SIGSEGV before the engine's, and before any that the program sets later through libc.
  // Further calls do nothing.
  static void install();

  // Whether the handler has been put in and is no longer the first.
  static bool is_displaced();

  WriteGuard() = default;
  WriteGuard(const WriteGuard&) = delete;
  WriteGuard& operator=(const WriteGuard&) = delete;

  // Returns false before `install`, and where it would take too many of the process's mappings.
  bool protect(uint64_t first_page, uint64_t count);

  bool is_protected(uint64_t page) const;

  // These make a page writable, which counts as a write. The second also opens the adjacent protected pages
  // on both sides. A guard must open all its pages before it ends.
  void open(uint64_t page);
  void open_run(uint64_t page);

  // The pages that were opened since the last call.
  const MappedVector<uint64_t>& take_written();

 private:
  friend struct GuardedPages;

  size_t protected_count_ = 0;
  MappedVector<uint64_t> written_;  // It has room for all protected pages.
  MappedVector<uint64_t> taken_;
};

}  // namespace jitscope::runtimes
