#pragma once

// Judges whether a stopped thread can call pthread_create without harm.

#include <vector>

#include "recorder/target/attach/process_image.h"
#include "recorder/target/attach/task_status.h"
#include "recorder/target/attach/thread_registers.h"

namespace jitscope::recorder {

class SafePoints {
 public:
  // `bootstrap` is the page that holds ours.
  SafePoints(const ProcessImage& image, Address bootstrap);

  // Call it before a stop. Reading the mappings can take longer than a thread should wait.
  void refresh() { mappings_ = mappings_of(pid_); }

  // With `is_strict`, every signal frame on the stack counts as live.
  bool is_at_one(pid_t tid, const ThreadRegisters& registers, bool is_strict) const;

 private:
  bool may_hold_lock(Address pc) const;
  bool is_in_unsafe_handler(pid_t tid, Address sp, Address top, uint64_t blocked, bool is_strict) const;

  pid_t pid_;
  Address bootstrap_;
  std::vector<ProcessImage::Object> locking_;  // The objects that pthread_create may run in.
  std::vector<Mapping> mappings_;
};

}  // namespace jitscope::recorder
