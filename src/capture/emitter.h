#pragma once

// Puts records into the channel, and decides what gives way when it is full.
//
// Samples go first: they leave a quarter of the ring free and never wait. A lost code event would give
// later samples a wrong name, so those wait briefly for the recorder. If one is lost all the same, samples
// are dropped until the addresses that it concerned have been declared unknown.

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "capture/channel.h"

namespace jitscope::capture {

class Emitter {
 public:
  explicit Emitter(std::unique_ptr<Channel> channel) : channel_(std::move(channel)) {}

  ChannelState& state() const { return channel_->state(); }
  size_t max_record_size() const { return channel_->ring().max_message_size(); }

  SIGNAL_SAFE bool is_open() const { return open_.load(std::memory_order_relaxed); }
  SIGNAL_SAFE void close() { open_.store(false); }

  // Each of these returns false if the record was lost.
  template <class Record>
  SIGNAL_SAFE bool emit(const Record& record) {
    return put(record, [this](size_t size) { return channel_->ring().reserve(size); });
  }

  template <class Record>
  bool emit_patiently(const Record& record) {
    return put(record, [this](size_t size) { return reserve_patiently(size); });
  }

  // For a record that changes what is at the addresses in `affected`.
  template <class Record>
  bool emit_code(const Record& record, std::initializer_list<format::CodeRemoved> affected) {
    repair();
    if (emit_patiently(record)) return true;
    for (const format::CodeRemoved& range : affected) mark_stale(range);
    return false;
  }

  SIGNAL_SAFE bool emit_sample(const format::RawSample& sample);
  SIGNAL_SAFE void drop_sample();

  void warn(std::string_view message) { emit_patiently(format::Warning{message}); }

  // Tells the recorder about the addresses of lost code events, if there is room now.
  void repair();

 private:
  template <class Record, class Reserve>
  bool put(const Record& record, Reserve reserve) {
    const auto kind = static_cast<size_t>(kind_of(Record::kType));
    state().produced[kind].fetch_add(1, std::memory_order_relaxed);
    Ring::Slot slot = reserve(format::encoded_size(Record::kType) + format::encoded_size(record));
    if (!slot) {
      state().dropped[kind].fetch_add(1, std::memory_order_relaxed);
      return false;
    }
    format::encode(slot, Record::kType);
    format::encode(slot, record);
    slot.commit();
    return true;
  }

  Ring::Slot reserve_patiently(size_t size);
  void mark_stale(const format::CodeRemoved& range);

  std::unique_ptr<Channel> channel_;
  std::atomic<bool> open_ = true;
  std::atomic<uint64_t> stalled_at_ = UINT64_MAX;  // Where the recorder stood when a wait last timed out.

  std::atomic<bool> has_stale_ = false;
  std::mutex stale_mutex_;
  std::vector<format::CodeRemoved> stale_;
};

}  // namespace jitscope::capture
