#pragma once

// The base of the outputs that a program writes itself. It owns a stream and the thread that writes to it.
// That thread also finishes the output: on request, when the stream fails, or when the program's last thread
// has ended.

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>

#include "capture/output/stream.h"
#include "capture/transport/wait_policy.h"

namespace jitscope::capture {

class Output : public std::enable_shared_from_this<Output> {
 public:
  enum class Stop { no, asked, exiting };

  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  virtual ~Output() = default;

  // Throws std::system_error on failure, and the output has then ended.
  void start();

  void ask_to_stop(Stop stop);

  // Returns false if the time ran out first.
  bool await_end(std::optional<Nanos> timeout = std::nullopt);

  jitscope_output_state state();

 protected:
  explicit Output(std::unique_ptr<Stream> stream) : stream_(std::move(stream)) {}

  // Starts sending events to the output, once its thread is running. The thread may already have failed and
  // called release().
  virtual void connect() = 0;

  // These run on the thread. If the first throws, the output has failed.
  virtual void write_until_stopped() = 0;
  virtual void release() noexcept = 0;

  // Called with `mutex_` held.
  virtual uint64_t lost() const = 0;

  Stream& stream() const { return *stream_; }
  void write(std::string_view bytes);

  // Waits until `changed_` is notified or the time is up. Returns whether to stop.
  Stop rest(std::unique_lock<std::mutex>& lock, Nanos time);

  std::mutex mutex_;
  std::condition_variable changed_;

 private:
  void run();

  std::unique_ptr<Stream> stream_;
  Nanos checked_at_ = now();
  Stop stop_ = Stop::no;
  bool ended_ = false;
  jitscope_output_state state_{.running = 1};
};

// Returns the errno that corresponds to an exception.
int error_of(const std::exception& failure);
void record_failure(const std::exception& failure, jitscope_output_state& state);

}  // namespace jitscope::capture
