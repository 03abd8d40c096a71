#pragma once

#include <chrono>
#include <csignal>
#include <memory>
#include <span>

#include "mono/trace/mutator.h"

namespace jitscope::mono {

// Keeps all other threads out of managed code for as long as it exists: each one rests, is parked (see
// Mutator), or is stopped by a signal. A signal can stop a thread anywhere, so take no lock meanwhile. The
// caller must hold the tracer's lock.
class StoppedWorld {
 public:
  // Takes a real-time signal that is not in use. Returns false if there is none.
  static bool prepare();

  explicit StoppedWorld(std::span<const std::unique_ptr<Mutator>> mutators);
  StoppedWorld(const StoppedWorld&) = delete;
  StoppedWorld& operator=(const StoppedWorld&) = delete;
  ~StoppedWorld() { release(); }

  // False if a thread did not answer.
  bool is_whole() const { return is_whole_; }

 private:
  static void on_signal(int signal, siginfo_t* info, void* context);
  static bool runs(const Mutator& mutator);
  void let_them_run() const;
  bool try_to_stop(std::chrono::milliseconds wait);
  void release();

  std::span<const std::unique_ptr<Mutator>> mutators_;
  bool has_signalled_ = false;
  bool is_whole_ = false;
  sigset_t own_mask_;
};

}  // namespace jitscope::mono
