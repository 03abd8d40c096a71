#pragma once

// Reports the deoptimizations of one isolate.
//
// V8 tells every code listener about them, but the public ones ignore that call. This makes a public
// listener and gives it a vtable of ours. The alternative, --trace-deopt, changes the flag hash, which
// invalidates the program's code caches, and aborts the program when its trace file cannot be opened.

#include "v8/engine/engine.h"
#include "v8/engine/layout.h"

namespace jitscope::v8 {

class DeoptListener {
 public:
  static bool is_supported();

  DeoptListener(Isolate* isolate, const Layout& layout);
  DeoptListener(const DeoptListener&) = delete;
  DeoptListener& operator=(const DeoptListener&) = delete;
  ~DeoptListener();

 private:
  CodeEventHandler handler_;
  const void* original_vtable_ = nullptr;
};

}  // namespace jitscope::v8
