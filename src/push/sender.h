#pragma once

// Sends the requests of a DiskQueue on a thread of its own, oldest first, and retries with backoff. Only that
// thread ever waits for the server. Every request ends up counted as sent, dropped or still waiting.

#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <random>
#include <thread>

#include "base/clock.h"
#include "push/disk_queue.h"
#include "push/http_client.h"

namespace jitscope::push {

struct Counts {
  uint64_t sent = 0;
  uint64_t dropped = 0;
  uint64_t waiting = 0;
};

class Sender {
 public:
  // It is called on any thread, but for one message at a time.
  using Warn = std::function<void(const std::string&)>;

  // It borrows the first three.
  Sender(const Endpoint& endpoint, const Settings& settings, DiskQueue& queue, Warn warn);
  Sender(const Sender&) = delete;
  Sender& operator=(const Sender&) = delete;
  ~Sender() { finish(0); }

  void start();
  void add(const Request& request);

  // Counts profiles that were lost before they became requests.
  void drop(uint64_t count, const std::string& reason);

  // Goes on for at most `grace`, and stops at the first request that would need a retry.
  Counts finish(Nanos grace);

 private:
  using Lock = std::unique_lock<std::mutex>;

  void run();
  bool await_turn(Lock& lock);
  Outcome send_oldest(Lock& lock);
  void note_dropped(uint64_t count, const std::string& kind, const std::string& reason);
  void warn_now_and_then(const std::string& kind, const std::string& message);
  bool is_finishing() const { return deadline_ != UINT64_MAX; }

  const Endpoint& endpoint_;
  Warn warn_;
  std::atomic<Nanos> deadline_ = UINT64_MAX;
  HttpClient client_;
  std::minstd_rand random_{now() ^ static_cast<uint64_t>(getpid())};

  std::mutex mutex_;  // Guards the members down to warned_at_.
  std::condition_variable changed_;
  DiskQueue& queue_;
  Counts counts_;
  Nanos backoff_ = 0;
  Nanos retry_at_ = 0;
  bool is_told_to_wait_ = false;  // The server chose `retry_at_`.
  std::map<std::string, Nanos> warned_at_;

  std::thread thread_;
};

}  // namespace jitscope::push
