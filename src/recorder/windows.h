#pragma once

// Serves `jitscope start` and `stop`. Each window from a start to a stop gets a file of its own. Between
// windows the processes stay connected and report their code, but take no samples. Only the draining thread
// uses it.

#include <functional>
#include <list>
#include <string>
#include <vector>

#include "recorder/drain/process_stream.h"

namespace jitscope::recorder {

class Windows {
 public:
  struct Hooks {
    std::function<void()> start_sampling;
    // Called as a window ends. It returns the warnings for that window's file.
    std::function<std::vector<std::string>()> on_end;
  };

  Windows(std::list<ProcessStream>& streams, OutputThread& output, const Tally& tally, Hooks hooks);

  // Call it whenever sampling starts, also if no command asked for that.
  void note_sampling() { state_ = State::sampling; }
  bool is_sampling() const { return state_ == State::sampling; }
  bool is_stopped() const { return state_ == State::stopped; }

  void ask(capture::Request::Action action, Descriptor caller);

  // Call after each pass over the rings.
  void serve();

  // When serve() next has something to do, at the latest.
  Nanos next_due() const;

  // Replies to all callers that are left. Call it once the output thread has ended. `failure` may be "".
  void answer_last(const std::string& failure);

 private:
  enum class State { before_first, sampling, stopped };

  struct Caller {
    capture::Request::Action action;
    Descriptor socket;
    std::optional<capture::Reply> reply;  // It is sent once the flush is done.
    uint64_t flush = 0;
  };

  capture::Reply start();
  capture::Reply stop();
  void pause_processes();
  void end_parts();
  bool is_inside_snapshot() const;

  std::list<ProcessStream>& streams_;
  OutputThread& output_;
  const Tally& tally_;
  Hooks hooks_;
  State state_ = State::before_first;
  std::list<Caller> callers_;
};

}  // namespace jitscope::recorder
