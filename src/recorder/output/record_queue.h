#pragma once

// Carries records from the thread that drains the processes to a thread of its own, which passes them to a
// slower sink.
//
//  - One thread, the producer, makes all calls.
//  - Records and tasks reach the other thread in the order in which they were added. They cross in batches,
//    so a record costs a copy but no lock.
//  - Memory is bounded by the capacity, plus the batch that each thread holds. When the queue is full, the
//    producer waits. The queue never drops a record to make room.
//  - If the sink or a task throws, the thread discards the rest and ends. The next hand-over rethrows that
//    exception, and any call that adds to the queue may hand over.

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "format/record_sink.h"

namespace jitscope::recorder {

class RecordQueue final : public format::RecordSink {
 public:
  using Task = std::function<void()>;

  // `capacity` is in bytes.
  RecordQueue(format::RecordSink& sink, size_t capacity);
  RecordQueue(const RecordQueue&) = delete;
  RecordQueue& operator=(const RecordQueue&) = delete;
  ~RecordQueue() { join(); }

  // Starts the thread, with all signals blocked. Until then, add less than the capacity.
  void start();

  using RecordSink::write;
  void write(uint32_t stream, const format::Sample& sample) override;
  void write(uint32_t stream, const format::Allocation& allocation) override;
  void write_encoded(uint32_t stream, format::RecordType type, std::string_view payload) override;

  // Runs `task` on the queue's thread, after the records that were added before it.
  void post(Task task);

  // How many records and tasks have been added.
  uint64_t added() const { return added_; }

  // Passes the current batch on. This also happens whenever a batch is full.
  void hand_over();

  // Hands over, waits until the thread has done everything, and rethrows its failure if it had one.
  void finish();

  // Waits until the thread has done what was handed over, and has ended.
  void join();

 private:
  struct Batch {
    std::string entries;
    std::vector<Task> tasks;

    size_t size() const;
  };

  void hand_over_if_full();
  void run();
  std::optional<Batch> take(Batch used);
  void deliver(const Batch& batch);

  const size_t capacity_;
  const size_t batch_size_;
  Batch filling_;  // These three are the producer's.
  uint64_t added_ = 0;
  std::vector<Address> last_stack_;  // Of the last allocation.

  std::mutex mutex_;  // Guards the members down to failure_.
  std::condition_variable changed_;
  std::deque<Batch> waiting_;
  size_t waiting_size_ = 0;
  std::vector<Batch> spare_;  // Empty, but with their memory.
  bool is_closed_ = false;
  std::exception_ptr failure_;

  format::RecordSink& sink_;  // These three are the thread's.
  format::Sample sample_;
  format::Allocation allocation_;
  std::thread thread_;
};

}  // namespace jitscope::recorder
