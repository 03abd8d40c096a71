#pragma once

#include <jitscope/jitscope.h>

#include <optional>
#include <string>

#include "base/clock.h"
#include "capture/sampling/cpu_sampler.h"
#include "format/heap_stream.h"

namespace jitscope::capture {

// Sends one heap snapshot to the host's callback, or to the recording that was running when the snapshot
// began. Only the thread that created it may use it.
class SnapshotStream {
 public:
  explicit SnapshotStream(const jitscope_snapshot_options& options);
  SnapshotStream(const SnapshotStream&) = delete;
  SnapshotStream& operator=(const SnapshotStream&) = delete;
  ~SnapshotStream();

  jitscope_status status() const { return status_; }
  bool has_node = false;

  // Returns null if the host supplies the file's bytes itself.
  format::HeapStreamEncoder* encoder() { return encoder_ ? &*encoder_ : nullptr; }
  void append(std::string_view bytes) { pending_ += bytes; }
  void flush_if_full();

  // Only the first failure is kept.
  void fail(jitscope_status status, const char* cause);

  jitscope_status end(const char* failure);

 private:
  template <class Body>
  void with_emitter(Body body);
  void flush();

  jitscope_snapshot_options options_;
  uint32_t number_;
  uint64_t emitter_serial_ = 0;
  Nanos cpu_at_start_ = now(CLOCK_THREAD_CPUTIME_ID);
  Muted was_muted_;
  std::string pending_;
  std::optional<format::HeapStreamEncoder> encoder_;
  uint64_t size_ = 0;
  jitscope_status status_ = JITSCOPE_OK;
  int error_ = 0;
  const char* cause_ = nullptr;
};

}  // namespace jitscope::capture
