#pragma once

// The native functions that rewritten JavaScript calls to report its entries and exits.

#include "v8/calls/call_api.h"

namespace jitscope::v8 {

// Those of one isolate, on its thread. Destroy it before `env` is freed.
class CallHooks {
 public:
  // On a V8 that we know, optimized code calls the hooks directly. On any other they go through N-API, which
  // is slower.
  CallHooks(NapiEnv* env, bool is_known_version);
  CallHooks(const CallHooks&) = delete;
  CallHooks& operator=(const CallHooks&) = delete;
  ~CallHooks();

  // Whether make() works in every context. N-API makes functions only in the main one, and they would be a
  // way into it from any other.
  bool fit_any_context() const { return is_fast_; }

  // How many counters the thread has. It has none unless calls are only counted.
  uint32_t counters() const { return counters_; }

  // The object that prelude.js takes, for the current context. Null if V8 throws.
  Handle make() const;

 private:
  NapiEnv* env_;
  bool is_fast_;
  uint32_t counters_ = 0;
  NapiReference* counter_buffer_ = nullptr;
};

}  // namespace jitscope::v8
