#pragma once

// Writes records into the channel, and decides what to drop when the ring is full. Any thread may use it.
//
// Samples are dropped first: they never wait, and they leave a quarter of the ring free. A lost code event
// would give later samples a wrong name, so code events wait for the drain as long as the wait policy allows.
// If one is still lost, its addresses become "stale". The emitter then drops samples until it has recorded
// that the code at those addresses is unknown. Later code events are held back too, because that record would
// otherwise erase them, or miss code that they had moved.

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "capture/session/thread_flag.h"
#include "capture/transport/channel.h"
#include "capture/transport/wait_policy.h"
#include "format/allocation_records.h"

namespace jitscope::capture {

class Emitter {
 public:
  explicit Emitter(std::unique_ptr<Channel> channel);

  Channel& channel() const { return *channel_; }
  ChannelState& state() const { return channel_->state(); }
  size_t max_record_size() const { return channel_->ring().max_message_size(); }
  uint64_t serial() const { return serial_; }  // Differs for each emitter of a process, and is never 0.

  SIGNAL_SAFE WaitPolicy wait_policy() const { return wait_policy_; }
  void set_wait_policy(WaitPolicy wait_policy) { wait_policy_ = wait_policy; }

  SIGNAL_SAFE bool is_open() const { return open_.load(std::memory_order_relaxed); }
  SIGNAL_SAFE void close() { open_.store(false); }

  // Each of these returns false if the record was lost.
  template <class Record>
  SIGNAL_SAFE bool emit_now(const Record& record) {
    return put(record, WaitPolicy::none);
  }

  // Waits only if the host asked that nothing be dropped.
  template <class Record>
  SIGNAL_SAFE bool emit(const Record& record) {
    return put(record, wait_policy_ == WaitPolicy::endless ? WaitPolicy::endless : WaitPolicy::none);
  }

  template <class Record>
  SIGNAL_SAFE bool emit_waiting(const Record& record) {
    return put(record, wait_policy_);
  }

  // For a record that changes what is at the addresses in `affected`.
  template <class Record>
  bool emit_code(const Record& record, std::initializer_list<format::CodeRemoved> affected) {
    // A repair that fails is counted as a lost code event, which stands for this one.
    if (repair_waiting() && emit_waiting(record)) return true;
    for (const format::CodeRemoved& range : affected) mark_stale(range);
    return false;
  }

  SIGNAL_SAFE bool emit_sample(const format::RawSample& sample);
  SIGNAL_SAFE void drop_sample();

  // These wait as code events do, but leave room for samples and for what a stack walk announces.
  bool emit_allocation(const format::RawAllocation& allocation);
  void drop_allocation();

  template <class Record>
  bool emit_bulk(const Record& record, WaitPolicy most = WaitPolicy::endless) {
    return put(record, std::clamp(wait_policy(), WaitPolicy::brief, most), bulk_margin());
  }

  void warn(std::string_view message) { emit_waiting(format::Warning{message}); }

  // Tells the recorder about the addresses of lost code events, if there is room now.
  void repair();
  bool needs_repair() const { return has_stale_; }

 private:
  using Writing = ThreadFlag<Emitter>;

  template <class Record>
  bool put(const Record& record, WaitPolicy wait_policy, size_t keep_free = 0) {
    // The drain cannot get past a record that a signal handler has interrupted.
    if (Writing::is_set()) wait_policy = WaitPolicy::none;
    const Writing writing;
    Ring::Slot slot = reserve(format::encoded_size(format::kTypeOf<Record>) + format::encoded_size(record),
                              wait_policy, keep_free);
    // Not before the wait, so that a record that its process did not live to finish is always in the ring.
    count(format::kTypeOf<Record>, static_cast<bool>(slot));
    if (!slot) return false;
    format::encode(slot, format::kTypeOf<Record>);
    format::encode(slot, record);
    slot.commit();
    return true;
  }

  SIGNAL_SAFE void count(format::RecordType type, bool has_room) {
    const auto kind = static_cast<size_t>(kind_of(type));
    state().produced[kind].fetch_add(1, std::memory_order_relaxed);
    if (!has_room) state().dropped[kind].fetch_add(1, std::memory_order_relaxed);
  }

  size_t bulk_margin() const { return channel_->ring().capacity() / 8 * 3; }
  SIGNAL_SAFE Ring::Slot reserve(size_t size, WaitPolicy wait_policy, size_t keep_free);
  void mark_stale(const format::CodeRemoved& range);
  bool repair_waiting();
  bool declare_stale(WaitPolicy wait_policy);

  std::unique_ptr<Channel> channel_;
  uint64_t serial_;
  std::atomic<bool> open_ = true;
  std::atomic<WaitPolicy> wait_policy_ = WaitPolicy::brief;
  std::atomic<uint64_t> stalled_at_ = UINT64_MAX;  // Where the recorder stood when a wait last timed out.

  std::atomic<bool> has_stale_ = false;
  std::mutex stale_mutex_;
  std::vector<format::CodeRemoved> stale_;
};

}  // namespace jitscope::capture
