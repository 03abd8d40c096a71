#include "common/snapshot.h"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <jitscope/jitscope.hpp>
#include <mutex>
#include <vector>

#include "common/guard.h"

namespace jitscope::runtimes {
namespace {

struct Targets {
  std::mutex mutex;
  std::condition_variable served;
  std::vector<SnapshotTarget*> all;
};

Targets& targets() {
  static Targets& instance = *new Targets;  // Threads can outlive static destructors.
  return instance;
}

}  // namespace

Snapshot::Snapshot(uint32_t flags, uint64_t memory_needed) {
  const jitscope_snapshot_options options{sizeof options, flags, memory_needed};
  note(jitscope_snapshot_begin(&options, &snapshot_));
}

Snapshot::~Snapshot() {
  jitscope_snapshot_end(snapshot_, std::uncaught_exceptions() > 0 ? "out of memory" : failure_);
}

void Snapshot::node(uint64_t key, uint64_t size, std::string_view type, std::string_view name,
                    bool is_string) {
  const jitscope_node node{sizeof node, key, size, text(type), text(name), is_string ? 1 : 0};
  note(jitscope_snapshot_node(snapshot_, &node));
}

void Snapshot::edge(uint64_t to, std::string_view field, uint64_t index, bool is_weak) {
  const jitscope_edge edge{sizeof edge, to, text(field), index, is_weak ? 1 : 0};
  note(jitscope_snapshot_edge(snapshot_, &edge));
}

void Snapshot::root(const char* kind, uint64_t to, std::string_view field) {
  const jitscope_edge edge{sizeof edge, to, text(field)};
  note(jitscope_snapshot_root(snapshot_, kind, &edge));
}

void Snapshot::ephemeron(uint64_t key, uint64_t value) {
  note(jitscope_snapshot_ephemeron(snapshot_, key, value));
}

void Snapshot::bytes(const void* data, size_t size) { note(jitscope_snapshot_bytes(snapshot_, data, size)); }

void Snapshot::fail(const char* cause) {
  failure_ = cause;
  is_ok_ = false;
}

SnapshotTarget::SnapshotTarget(std::function<void()> interrupt) : interrupt_(std::move(interrupt)) {
  const std::lock_guard lock(targets().mutex);
  targets().all.push_back(this);
}

SnapshotTarget::~SnapshotTarget() {
  const std::lock_guard lock(targets().mutex);
  std::erase(targets().all, this);
  targets().served.notify_all();
}

void SnapshotTarget::serve(const std::function<void()>& take) {
  std::unique_lock lock(targets().mutex);
  if (!is_asked_) return;
  lock.unlock();
  guard(take);
  lock.lock();
  is_asked_ = false;
  targets().served.notify_all();
}

void SnapshotTarget::ask_all() {
  std::unique_lock lock(targets().mutex);
  const std::vector<SnapshotTarget*>& all = targets().all;
  for (SnapshotTarget* target : all) {
    target->is_asked_ = true;
    target->interrupt_();
  }
  // A thread that is blocked in native code answers when that returns, and must not hold up the next request.
  constexpr std::chrono::minutes kPatience(5);
  constexpr std::chrono::milliseconds kCheckInterval(100);
  const auto is_over = [&] {
    return jitscope_is_recording() == 0 ||
           std::none_of(all.begin(), all.end(),
                        [](const SnapshotTarget* target) { return target->is_asked_; });
  };
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (!is_over() && std::chrono::steady_clock::now() < deadline)
    targets().served.wait_for(lock, kCheckInterval);
}

}  // namespace jitscope::runtimes
