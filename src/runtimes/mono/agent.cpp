// The profiler module's two ways into Mono: before it starts, and by an attach to one that is already
// running.

#include <jitscope/jitscope.h>
#include <mono/metadata/profiler.h>

#include "common/awaiters.h"
#include "common/guard.h"
#include "mono/aot_images.h"
#include "mono/attach/attachment.h"
#include "mono/calls.h"
#include "mono/compiled_methods.h"
#include "mono/events.h"
#include "mono/objects/allocations.h"
#include "mono/objects/heap_snapshots.h"
#include "mono/source_lines.h"
#include "mono/trace/trace_events.h"

namespace jitscope::mono {
namespace {

void on_method_ready(MonoProfiler* /*profiler*/, MonoMethod* /*method*/, MonoJitInfo* info) {
  if (info == nullptr || jitscope_is_recording() == 0) return;
  runtimes::guard([&] {
    if (!announce_lines(info)) announce_if_precompiled(info);
  });
}

void start(const char* version) {
  describe_runtime();
  if (jitscope_attach("mono", version) != JITSCOPE_OK) return;
  runtimes::refuse_awaiters("jitscope does not follow them on Mono");
  enable_lines_for(version);

  listen_to_events(mono_profiler_create(nullptr), true, on_method_ready);
  offer_snapshots();  // First, so that at shutdown it runs last.
  if (!trace_heap(version)) sample_allocations();
  trace_calls();
}

}  // namespace
}  // namespace jitscope::mono

extern "C" JITSCOPE_API void mono_profiler_init_jitscope(const char* version) {
  jitscope::runtimes::guard([&] { jitscope::mono::start(version); });
}

extern "C" JITSCOPE_API void jitscope_agent_attach() { jitscope::runtimes::guard(jitscope::mono::attach); }
extern "C" JITSCOPE_API void jitscope_agent_detach() { jitscope::runtimes::guard(jitscope::mono::detach); }
