#pragma once

// Applies the host's code events to the live code and chunks, and passes each event to every listener. Any
// thread may use it, but not from a signal handler.

#include <jitscope/jitscope.h>

#include <mutex>
#include <span>

#include "capture/code/kept_code.h"
#include "capture/session/thread_flag.h"

namespace jitscope::capture {

struct AddedCode {
  const format::CodeAdded& record;
  void* user_data = nullptr;
  KeptCode* kept = nullptr;  // Null unless code is kept.
  bool evicted = false;      // It replaced kept code.
};

// Called with the lock held. Each function returns false if it lost the event.
class CodeListener {
 public:
  virtual bool on_added(const AddedCode& code) = 0;
  // `code` is null if it is unknown or code is not kept.
  virtual bool on_moved(const format::CodeMoved& move, const KeptCode* code) = 0;
  virtual bool on_removed(const format::CodeRemoved& range) = 0;

 protected:
  ~CodeListener() = default;
};

// Holds the global lock for as long as it exists, so that all listeners see events in the same order.
class CodeEvents {
 public:
  struct Listening {
    bool replay = false;         // It first gets the kept code.
    bool keeps_code = false;     // It needs code to be kept.
    bool survives_fork = false;  // It depends on no other thread.
  };

  // Whether there is a listener, or code is being kept.
  SIGNAL_SAFE static bool are_wanted() { return wanted.load(std::memory_order_relaxed); }

  // Whether the calling thread holds the lock, as it does inside a listener.
  static bool are_held() { return Held::is_set(); }

  CodeEvents();

  // The caller must have validated the arguments. add() may rewrite inlined calls that name their callee by
  // address.
  jitscope_status add(format::CodeAdded& record, void* user_data, std::span<const jitscope_frame_rule> rules);
  jitscope_status move(const format::CodeMoved& move);
  jitscope_status remove(const format::CodeRemoved& range);

  void create_chunk(Address start, uint64_t size);
  jitscope_status destroy_chunk(Address start);
  bool is_in_one_chunk(Address start, uint64_t size) const;

  void keep_code_for_host(bool keep);
  void add_listener(CodeListener& listener, Listening how);
  void remove_listener(CodeListener& listener);

  void forget_others_after_fork();

 private:
  using Held = ThreadFlag<CodeEvents>;

  void settle_demand();

  static constinit inline std::atomic<bool> wanted = false;

  Held held_;
  std::lock_guard<std::mutex> lock_;
};

}  // namespace jitscope::capture
