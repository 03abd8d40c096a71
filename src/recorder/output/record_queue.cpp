#include "recorder/output/record_queue.h"

#include <algorithm>
#include <cstring>
#include <span>
#include <system_error>
#include <type_traits>
#include <utility>

#include "base/blocked_signals.h"
#include "base/error.h"

namespace jitscope::recorder {
namespace {

constexpr size_t kMaxBatchSize = 256U << 10;
constexpr size_t kMaxSpareBatches = 8;
constexpr size_t kSizeOfTask = 128;  // An estimate that includes what it captures.

// A batch never leaves this process, so it holds plain copies of these structs. Each entry is an Entry, then
// a SampleEntry or an AllocationEntry if it is of that kind, then `size` bytes of payload or frames.
struct Entry {
  enum class Kind : uint32_t { encoded, sample, allocation, task };

  Kind kind = Kind::task;
  uint32_t stream = 0;
  format::RecordType type{};
  uint32_t size = 0;
};

struct SampleEntry {
  format::SampleHead head;
};

// The object's type comes between this and the frames. Allocations can come by the million with nearly the
// same stack, so the outer frames that one shares with the previous allocation are left out.
struct AllocationEntry {
  format::AllocationHead head;
  format::SampleHead site;
  uint32_t known_frames = 0;
  uint32_t shared_frames = 0;
  uint32_t type_size = 0;
};

template <class Plain>
void append_plain(std::string& entries, const Plain& value) {
  static_assert(std::is_trivially_copyable_v<Plain>);
  entries.append(reinterpret_cast<const char*>(&value), sizeof value);
}

std::string_view take_bytes(std::string_view& entries, size_t size) {
  return std::exchange(entries, entries.substr(size)).substr(0, size);
}

template <class Plain>
Plain take_plain(std::string_view& entries) {
  Plain value;
  std::memcpy(&value, take_bytes(entries, sizeof value).data(), sizeof value);
  return value;
}

std::string_view bytes_of(std::span<const Address> frames) {
  return {reinterpret_cast<const char*>(frames.data()), frames.size_bytes()};
}

// Keeps the outer `shared` frames, and replaces the others.
void assign_frames(std::vector<Address>& frames, size_t shared, std::string_view bytes) {
  frames.resize(shared + bytes.size() / sizeof(Address));
  std::copy(bytes.begin(), bytes.end(), reinterpret_cast<char*>(frames.data() + shared));
}

}  // namespace

size_t RecordQueue::Batch::size() const { return entries.size() + tasks.size() * kSizeOfTask; }

RecordQueue::RecordQueue(format::RecordSink& sink, size_t capacity)
    : capacity_(capacity), batch_size_(std::min(capacity / 4, kMaxBatchSize)), sink_(sink) {}

void RecordQueue::start() {
  const BlockedSignals blocked;
  try {
    thread_ = std::thread([this] { run(); });
  } catch (const std::system_error& error) {
    throw Error("cannot start a thread to write the recording: " + error.code().message());
  }
}

void RecordQueue::write(uint32_t stream, const format::Sample& sample) {
  const std::string_view frames = bytes_of(sample.frames);
  append_plain(filling_.entries,
               Entry{Entry::Kind::sample, stream, {}, static_cast<uint32_t>(frames.size())});
  append_plain(filling_.entries, SampleEntry{sample.head});
  filling_.entries += frames;
  hand_over_if_full();
}

void RecordQueue::write(uint32_t stream, const format::Allocation& allocation) {
  const std::vector<Address>& stack = allocation.site.frames;
  const size_t shared =
      std::mismatch(stack.begin(), stack.end(), last_stack_.begin(), last_stack_.end()).first - stack.begin();
  const std::string_view frames = bytes_of(std::span(stack).subspan(shared));
  assign_frames(last_stack_, shared, frames);
  append_plain(filling_.entries,
               Entry{Entry::Kind::allocation, stream, {}, static_cast<uint32_t>(frames.size())});
  append_plain(
      filling_.entries,
      AllocationEntry{allocation.head, allocation.site.head, static_cast<uint32_t>(allocation.known_frames),
                      static_cast<uint32_t>(shared), static_cast<uint32_t>(allocation.type.size())});
  filling_.entries.append(allocation.type).append(frames);
  hand_over_if_full();
}

void RecordQueue::write_encoded(uint32_t stream, format::RecordType type, std::string_view payload) {
  append_plain(filling_.entries,
               Entry{Entry::Kind::encoded, stream, type, static_cast<uint32_t>(payload.size())});
  filling_.entries += payload;
  hand_over_if_full();
}

void RecordQueue::post(Task task) {
  filling_.tasks.push_back(std::move(task));
  append_plain(filling_.entries, Entry{Entry::Kind::task});
  hand_over_if_full();
}

void RecordQueue::hand_over_if_full() {
  ++added_;
  if (filling_.size() >= batch_size_) hand_over();
}

void RecordQueue::hand_over() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return failure_ || waiting_size_ < capacity_ || filling_.entries.empty(); });
  if (failure_) std::rethrow_exception(failure_);
  if (filling_.entries.empty()) return;
  waiting_size_ += filling_.size();
  waiting_.push_back(std::exchange(filling_, {}));
  if (!spare_.empty()) {
    filling_ = std::move(spare_.back());
    spare_.pop_back();
  }
  lock.unlock();
  changed_.notify_one();
}

void RecordQueue::finish() {
  hand_over();
  join();
  if (failure_) std::rethrow_exception(failure_);
}

void RecordQueue::join() {
  {
    const std::lock_guard lock(mutex_);
    is_closed_ = true;
  }
  changed_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void RecordQueue::run() {
  try {
    for (auto batch = take({}); batch; batch = take(std::move(*batch))) deliver(*batch);
  } catch (...) {
    const std::lock_guard lock(mutex_);
    failure_ = std::current_exception();
    waiting_.clear();
    changed_.notify_one();
  }
}

// Waits for the next batch. Returns nothing once the queue is closed and empty.
std::optional<RecordQueue::Batch> RecordQueue::take(Batch used) {
  used.entries.clear();
  used.tasks.clear();
  std::unique_lock lock(mutex_);
  if (spare_.size() < kMaxSpareBatches && used.entries.capacity() <= 4 * batch_size_)
    spare_.push_back(std::move(used));
  changed_.wait(lock, [this] { return is_closed_ || !waiting_.empty(); });
  if (waiting_.empty()) return std::nullopt;
  Batch batch = std::move(waiting_.front());
  waiting_.pop_front();
  waiting_size_ -= batch.size();
  lock.unlock();
  changed_.notify_one();
  return batch;
}

void RecordQueue::deliver(const Batch& batch) {
  auto task = batch.tasks.begin();
  for (std::string_view entries = batch.entries; !entries.empty();) {
    const auto entry = take_plain<Entry>(entries);
    switch (entry.kind) {
      case Entry::Kind::encoded:
        sink_.write_encoded(entry.stream, entry.type, take_bytes(entries, entry.size));
        break;
      case Entry::Kind::sample:
        sample_.head = take_plain<SampleEntry>(entries).head;
        assign_frames(sample_.frames, 0, take_bytes(entries, entry.size));
        sink_.write(entry.stream, sample_);
        break;
      case Entry::Kind::allocation: {
        const auto fixed = take_plain<AllocationEntry>(entries);
        allocation_.head = fixed.head;
        allocation_.site.head = fixed.site;
        allocation_.known_frames = fixed.known_frames;
        allocation_.type = take_bytes(entries, fixed.type_size);
        assign_frames(allocation_.site.frames, fixed.shared_frames, take_bytes(entries, entry.size));
        sink_.write(entry.stream, allocation_);
        break;
      }
      case Entry::Kind::task: (*task++)(); break;
    }
  }
}

}  // namespace jitscope::recorder
