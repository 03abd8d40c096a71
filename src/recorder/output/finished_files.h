#pragma once

// Passes each finished file of a recording from the output thread to one other thread, which may be slow.
// Files come as descriptors, so it does not matter if --keep has removed them. The output thread never waits
// here: when too many files are waiting, the oldest is dropped and counted.

#include <atomic>
#include <deque>
#include <functional>
#include <mutex>
#include <string>

#include "base/descriptor.h"

namespace jitscope::recorder {

class FinishedFiles {
 public:
  // `on_start` runs once the target has started, which is when the process may have more threads. `on_end`
  // runs after the last file, while the target still exists. Until then, paths from an attached process are
  // opened with that process's rights.
  explicit FinishedFiles(
      std::function<void()> on_start, std::function<void()> on_end = [] {});

  void start() const { on_start_(); }
  void add(Descriptor file);

  // Both say that no more will come. The recorder calls the second.
  void close();
  void end();

  // It becomes readable after add() and close(), until take() has nothing to return.
  int fd() const { return news_.get(); }

  // The oldest file, or an empty descriptor.
  Descriptor take();
  bool is_done();  // It is closed and empty.

  uint64_t dropped() const { return dropped_; }

 private:
  std::function<void()> on_start_;
  std::function<void()> on_end_;
  Descriptor news_;
  std::atomic<uint64_t> dropped_ = 0;
  std::mutex mutex_;  // Guards the rest.
  std::deque<Descriptor> files_;
  bool is_closed_ = false;
};

// A name by which the file can be opened again.
inline std::string path_of(const Descriptor& file) { return "/proc/self/fd/" + std::to_string(file.get()); }

}  // namespace jitscope::recorder
