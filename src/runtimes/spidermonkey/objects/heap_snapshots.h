#pragma once

#include <js/GCAPI.h>

#include "common/snapshot.h"

namespace jitscope::spidermonkey {

// Gives the recorder heap snapshots of one context.
class HeapSnapshots {
 public:
  // Once for the process.
  static void offer();

  // Takes a snapshot of the calling thread's context, if one is asked for.
  static void serve_own_thread();

  explicit HeapSnapshots(JSContext* engine);

  // Only the first call can take one.
  void take_at_exit();

 private:
  void interrupt() const;
  void take() const;

  JSContext* engine_;
  bool is_main_;
  bool is_due_at_exit_ = jitscope_wants_snapshot_at_exit() != 0;
  runtimes::SnapshotTarget target_{[this] { interrupt(); }};
};

// gjs collects for this reason just before it takes its objects apart.
bool is_gjs_shutdown(JS::GCReason reason);

}  // namespace jitscope::spidermonkey
