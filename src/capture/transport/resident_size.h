#pragma once

#include <optional>
#include <string>

#include "base/clock.h"
#include "base/descriptor.h"
#include "base/proc_text.h"
#include "format/allocation_records.h"
#include "format/record_sink.h"

namespace jitscope::capture {

// Records a process's resident size. It has no timer: whoever drains the process calls it on each pass.
class ResidentSizeWatch {
 public:
  explicit ResidentSizeWatch(pid_t pid) : path_("/proc/" + std::to_string(pid) + "/statm") {}

  // Writes a record if a reading is due and the size has changed. One more reading is due as the process
  // exits.
  void poll(format::RecordSink& sink, uint32_t stream, bool is_exiting) {
    constexpr Nanos kLeastInterval = 50 * kMillisecond;
    const Nanos time = now();
    if (has_exited_ || (time < due_ && !is_exiting)) return;
    has_exited_ = is_exiting;
    due_ = time + kLeastInterval;
    // The second number is the resident pages. It is 0 once the process has given up its memory.
    const uint64_t pages = number_after(read_file(path_).value_or(""), " ").value_or(0);
    if (pages != 0 && std::exchange(pages_, pages) != pages)
      sink.write(stream, format::ResidentSize{time, pages * static_cast<uint64_t>(getpagesize())});
  }

 private:
  std::string path_;
  Nanos due_ = 0;
  uint64_t pages_ = 0;
  bool has_exited_ = false;
};

}  // namespace jitscope::capture
