#include "capture/snapshots/snapshot_stream.h"

#include "capture/sampling/cpu_sampler.h"
#include "capture/session/active_emitter.h"
#include "capture/session/host_values.h"
#include "capture/session/own_tid.h"
#include "format/snapshot_records.h"

namespace jitscope::capture {
namespace {

constexpr size_t kPieceSize = 64 << 10;

constinit std::atomic<uint32_t> snapshot_count = 0;

}  // namespace

template <class Body>
void SnapshotStream::with_emitter(Body body) {
  if (options_.write != nullptr) return;
  const ActiveEmitter emitter;
  if (emitter && emitter_serial_ == 0) emitter_serial_ = emitter->serial();
  if (!emitter || emitter->serial() != emitter_serial_)
    return fail(JITSCOPE_NOT_RECORDING, "the recording has ended");
  if (!body(*emitter)) fail(JITSCOPE_LOST, "the recording could not keep up");
}

SnapshotStream::SnapshotStream(const jitscope_snapshot_options& options)
    : options_(options), number_(++snapshot_count), was_muted_(own_thread_muted()) {
  if ((options.flags & JITSCOPE_SNAPSHOT_BYTES) == 0) encoder_.emplace(pending_);
  with_emitter([&](Emitter& emitter) {
    return emitter.emit_bulk(
        format::SnapshotBegin{now(), own_tid(), number_, (options.flags & JITSCOPE_SNAPSHOT_SECONDARY) != 0});
  });
  mute_own_thread(Muted::snapshot);
}

SnapshotStream::~SnapshotStream() { mute_own_thread(was_muted_); }

void SnapshotStream::fail(jitscope_status status, const char* cause) {
  if (status_ != JITSCOPE_OK) return;
  status_ = status;
  cause_ = cause;
  error_ = errno;
}

void SnapshotStream::flush_if_full() {
  if (pending_.size() >= kPieceSize) flush();
}

void SnapshotStream::flush() {
  if (options_.write != nullptr && !pending_.empty()) {
    errno = options_.write(options_.context, pending_.data(), pending_.size());
    if (errno != 0) fail(JITSCOPE_SYSTEM_ERROR, "the host's callback failed");
  }
  with_emitter([&](Emitter& emitter) {
    const size_t piece = std::min(kPieceSize, emitter.max_record_size() / 4);
    for (size_t start = 0; start < pending_.size(); start += piece) {
      if (!emitter.emit_bulk(format::SnapshotData{number_, std::string_view(pending_).substr(start, piece)}))
        return false;
    }
    return true;
  });
  size_ += pending_.size();
  pending_.clear();
}

jitscope_status SnapshotStream::end(const char* failure) {
  if (status_ == JITSCOPE_OK && failure == nullptr) {
    if (encoder_) encoder_->end();
    flush();
  }
  if (failure == nullptr) failure = cause_;
  if (failure != nullptr && *failure == '\0') failure = "the runtime gave up";
  with_emitter([&](Emitter& emitter) {
    if (failure != nullptr) emitter.warn(std::string("a heap snapshot is missing: ") + failure);
    return emitter.emit_waiting(format::SnapshotEnd{
        now(), number_, size_, now(CLOCK_THREAD_CPUTIME_ID) - cpu_at_start_, view(failure)});
  });
  errno = error_;
  return status_;
}

}  // namespace jitscope::capture
