#include "push/sender.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/blocked_signals.h"
#include "base/clock.h"

namespace jitscope::push {
namespace {

constexpr Nanos kFirstBackoff = kSecond;
constexpr Nanos kLongestBackoff = 60 * kSecond;
constexpr Nanos kWarningInterval = 300 * kSecond;

}  // namespace

Sender::Sender(const Endpoint& endpoint, const Settings& settings, DiskQueue& queue, Warn warn)
    : endpoint_(endpoint),
      warn_(std::move(warn)),
      client_(endpoint, settings, [this] { return now() >= deadline_; }),
      queue_(queue) {}

void Sender::start() {
  const BlockedSignals blocked;
  thread_ = std::thread([this] { run(); });
}

// An outage lasts for many profiles, and must not fill the service's log.
void Sender::warn_now_and_then(const std::string& kind, const std::string& message) {
  const auto [entry, is_new] = warned_at_.try_emplace(kind);
  if (!is_new && now() - entry->second < kWarningInterval) return;
  entry->second = now();
  warn_(message);
}

void Sender::note_dropped(uint64_t count, const std::string& kind, const std::string& reason) {
  if (count == 0) return;
  counts_.dropped += count;
  warn_now_and_then(kind, fmt::format("a profile was dropped ({} so far): {}", counts_.dropped, reason));
}

void Sender::drop(uint64_t count, const std::string& reason) {
  const Lock lock(mutex_);
  note_dropped(count, "early", reason);
}

void Sender::add(const Request& request) {
  const Lock lock(mutex_);
  note_dropped(queue_.add(request), "full",
               queue_.folder().string() + " is full; --push-queue sets its size");
  changed_.notify_one();
}

// The exit cuts our own backoff short for one last try, but not a wait that the server asked for.
bool Sender::await_turn(Lock& lock) {
  for (Nanos time = now(); time < deadline_; time = now()) {
    const Nanos due = queue_.size() == 0 ? UINT64_MAX : is_finishing() && !is_told_to_wait_ ? 0 : retry_at_;
    if (due <= time) return true;
    if (is_finishing() && due >= deadline_) return false;
    due == UINT64_MAX ? changed_.wait(lock)
                      : void(changed_.wait_for(lock, std::chrono::nanoseconds(due - time)));
  }
  return false;
}

Outcome Sender::send_oldest(Lock& lock) {
  Outcome outcome{Outcome::Kind::rejected};
  try {
    const std::optional<Request> request = queue_.hold_oldest();
    if (!request) {
      outcome.reason = "its file in " + queue_.folder().string() + " is damaged or gone";
    } else if (request->protocol != endpoint_.protocol) {
      outcome.reason = "an earlier run queued it in another format";
    } else {
      lock.unlock();
      outcome = client_.post(*request);
      if (!outcome.reason.empty()) outcome.reason.insert(0, endpoint_.address + ": ");
    }
  } catch (const std::bad_alloc&) {
    outcome = {Outcome::Kind::retry, "there is not enough memory"};
  }
  if (!lock.owns_lock()) lock.lock();
  queue_.release(outcome.kind != Outcome::Kind::retry);
  return outcome;
}

void Sender::run() {
  for (Lock lock(mutex_); await_turn(lock);) {
    const Outcome outcome = send_oldest(lock);
    is_told_to_wait_ = outcome.retry_after != 0;
    if (outcome.kind == Outcome::Kind::retry) {
      warn_now_and_then("retry", fmt::format("cannot push to {}; profiles wait in {}", outcome.reason,
                                             queue_.folder().string()));
      if (is_finishing() && !is_told_to_wait_) return;
      // The jitter keeps a fleet from returning to a server all at once.
      backoff_ = std::clamp(2 * backoff_, kFirstBackoff, kLongestBackoff);
      retry_at_ = now() + (is_told_to_wait_ ? outcome.retry_after
                                            : std::uniform_int_distribution(backoff_ / 2, backoff_)(random_));
      continue;
    }
    backoff_ = 0;
    if (outcome.kind == Outcome::Kind::rejected) {
      note_dropped(1, "rejected", outcome.reason);
      continue;
    }
    ++counts_.sent;
    if (!outcome.reason.empty()) warn_now_and_then("accepted", outcome.reason);
  }
}

Counts Sender::finish(Nanos grace) {
  Lock lock(mutex_);
  deadline_ = now() + grace;
  changed_.notify_one();
  lock.unlock();
  if (thread_.joinable()) thread_.join();
  return {counts_.sent, counts_.dropped, queue_.size()};
}

}  // namespace jitscope::push
