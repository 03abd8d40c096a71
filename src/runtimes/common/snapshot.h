#pragma once

// Helpers for the adapters' heap snapshots: a wrapper of the C API, and a way to reach a heap's own thread.

#include <jitscope/jitscope.h>

#include <functional>
#include <string_view>

namespace jitscope::runtimes {

// Writes one snapshot into the recording, from one thread. The destructor ends it. After a failure it ignores
// further objects.
class Snapshot {
 public:
  Snapshot(uint32_t flags, uint64_t memory_needed);
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  ~Snapshot();

  explicit operator bool() const { return is_ok_; }

  void node(uint64_t key, uint64_t size, std::string_view type, std::string_view name = {},
            bool is_string = false);
  void edge(uint64_t to, std::string_view field, uint64_t index = 0, bool is_weak = false);
  void root(const char* kind, uint64_t to, std::string_view field = {});
  void ephemeron(uint64_t key, uint64_t value);
  void bytes(const void* data, size_t size);
  void fail(const char* cause);

 private:
  void note(jitscope_status status) { is_ok_ = is_ok_ && status == JITSCOPE_OK; }

  jitscope_snapshot* snapshot_ = nullptr;
  bool is_ok_ = true;
  const char* failure_ = nullptr;
};

// A heap that only its own thread may walk. It receives the recorder's requests for as long as it exists.
class SnapshotTarget {
 public:
  // `interrupt` runs on another thread. It must make the heap's thread call serve() soon.
  explicit SnapshotTarget(std::function<void()> interrupt);
  SnapshotTarget(const SnapshotTarget&) = delete;
  SnapshotTarget& operator=(const SnapshotTarget&) = delete;
  ~SnapshotTarget();

  // Calls `take` if a snapshot is wanted.
  void serve(const std::function<void()>& take);

  // A jitscope_snapshot_hook.
  static void ask_all();

 private:
  std::function<void()> interrupt_;
  bool is_asked_ = false;
};

}  // namespace jitscope::runtimes
