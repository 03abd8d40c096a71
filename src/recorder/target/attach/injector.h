#pragma once

// Starts one thread of ours in a running process.
//
// Only pthread_create makes a thread that can use libc, and a thread of the program must call it. It takes
// locks of malloc and of the dynamic loader, so that thread must be at a safe point, where it holds none. We
// stop one thread at a time until we find one, and divert it to the bootstrap. That is a few hundred bytes of
// code, which we put in the unused end of a page of libc or the like. docs/internals/attach.md has the rest.

#include "base/descriptor.h"
#include "recorder/target/attach/process_image.h"

namespace jitscope::recorder {

struct InjectedThread {
  Descriptor socket;  // The thread has the other end; see capture/transport/invitation.h.
  bool may_use_perf_events = true;
};

// `handle` is a pidfd of the process. `trust_seccomp` accepts a filter that we cannot read. Throws Error with
// a reason that follows "cannot attach to process 12: ".
InjectedThread inject_thread(const ProcessImage& image, int handle, bool trust_seccomp);

}  // namespace jitscope::recorder
