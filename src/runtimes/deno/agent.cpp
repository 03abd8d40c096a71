// The agent's way into Deno, before main() runs.

#include <jitscope/jitscope.h>

#include <cerrno>
#include <string>

#include "common/guard.h"
#include "common/heap_trace.h"
#include "common/warnings.h"
#include "deno/deno_hooks.h"
#include "deno/engine.h"
#include "deno/versions.h"

namespace jitscope::deno {
namespace {

// Returns why JavaScript cannot be recorded, or "".
std::string follow_v8(const runtimes::Executable& executable, const std::string& v8_version) {
  if (v8_version.empty()) return std::string("jitscope has no adapter for ") + program_invocation_short_name;
  std::string refusal = supply_engine(executable, v8_version);
  return refusal.empty() && !hook_deno() ? "this build of Deno cannot be patched" : refusal;
}

void start() {
  const runtimes::Executable executable;
  const std::string v8_version = v8_version_in(executable.constants.bytes);
  const std::string version = deno_version_in(executable.constants.bytes);
  const jitscope_binary binary{
      .struct_size = sizeof binary, .address = executable.code.address, .name = "[Deno]"};
  if (!v8_version.empty()) jitscope_binary_added(&binary);
  if (jitscope_attach(v8_version.empty() ? "native" : "deno", version.c_str()) != JITSCOPE_OK) return;
  jitscope_name_thread("main");
  runtimes::refuse_heap_trace("Deno's binary lacks symbols that the tracer needs");
  if (jitscope_wants_calls(nullptr) != 0) jitscope_warn("calls are not traced on Deno");
  if (const std::string refusal = follow_v8(executable, v8_version); !refusal.empty()) {
    runtimes::warn_only_native(refusal);
  }
}

}  // namespace
}  // namespace jitscope::deno

extern "C" JITSCOPE_API void jitscope_deno_start(const char* /*version*/) {
  jitscope::runtimes::guard(jitscope::deno::start);
}
