// The agent's two ways into Node: before main() runs, and by an attach to a Node that is already running.

#include <jitscope/jitscope.h>

#include "common/guard.h"
#include "v8/attach/attachment.h"
#include "v8/node_hooks.h"

namespace jitscope::v8 {
namespace {

void start(const char* version) {
  Process& node = process();
  node.version = version;
  if (node.refusal.empty() && !hook_node()) node.refusal = "this build of Node cannot be patched";
  if (!hook_start() && !node.refusal.empty()) node.join();
}

}  // namespace
}  // namespace jitscope::v8

extern "C" JITSCOPE_API void jitscope_v8_start(const char* version) {
  jitscope::runtimes::guard([&] { jitscope::v8::start(version); });
}

extern "C" JITSCOPE_API void jitscope_agent_attach() { jitscope::runtimes::guard(jitscope::v8::attach); }
extern "C" JITSCOPE_API void jitscope_agent_detach() { jitscope::runtimes::guard(jitscope::v8::detach); }
