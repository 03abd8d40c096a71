// The agent's way into Bun, before main() runs.

#include <jitscope/jitscope.h>

#include <cerrno>
#include <string>

#include "bun/dump_file.h"
#include "bun/dump_option.h"
#include "common/allocations.h"
#include "common/awaiters.h"
#include "common/executable.h"
#include "common/guard.h"
#include "common/heap_trace.h"
#include "common/warnings.h"

namespace jitscope::bun {
namespace {

// Empty if the binary is not Bun's.
std::string bun_version_in(std::string_view constants) {
  constexpr std::string_view kName = "Bun v";
  for (size_t at = 0; (at = runtimes::find_text(constants, kName, at)) != std::string_view::npos;) {
    at += kName.size();
    const std::string_view version = runtimes::version_at(constants.substr(at));
    if (!version.empty()) return std::string(version);
  }
  return {};
}

// Returns why JavaScript cannot be named, or "".
std::string name_code(const runtimes::Executable& executable, const std::string& version) {
  if (version.empty()) return std::string("jitscope has no adapter for ") + program_invocation_short_name;
  if (!version.starts_with("1.5.")) return "jitscope knows Bun 1.5, and this is Bun " + version;
  std::string refusal = ask_for_jitdump(executable);
  if (refusal.empty()) receive_jitdump(reinterpret_cast<const void*>(executable.code.address));
  return refusal;
}

void refuse_other_modes() {
  runtimes::refuse_awaiters("jitscope does not follow them on Bun");
  runtimes::refuse_heap_trace("Bun does not report its objects");
  if (jitscope_wants_calls(nullptr) != 0) jitscope_warn("calls are not traced on Bun");
  if (runtimes::wanted_sampling()) jitscope_warn("allocations are not recorded on Bun");
  if (jitscope_wants_snapshot_at_exit() != 0) jitscope_warn("heap snapshots are not taken on Bun");
}

void start() {
  const runtimes::Executable executable;
  const std::string version = bun_version_in(executable.constants.bytes);
  const jitscope_binary binary{
      .struct_size = sizeof binary, .address = executable.code.address, .name = "[Bun]"};
  if (!version.empty()) jitscope_binary_added(&binary);
  if (jitscope_attach(version.empty() ? "native" : "bun", version.c_str()) != JITSCOPE_OK) return;
  jitscope_name_thread("main");
  if (const std::string refusal = name_code(executable, version); !refusal.empty()) {
    runtimes::warn_only_native(refusal);
    return;
  }
  jitscope_warn_unrecorded(
      "Bun names only the functions that it has compiled, and reports no lines, inlined functions, "
      "collections or deopts",
      JITSCOPE_UNRECORDED_COLLECTIONS | JITSCOPE_UNRECORDED_DEOPTS);
  refuse_other_modes();
}

}  // namespace
}  // namespace jitscope::bun

extern "C" JITSCOPE_API void jitscope_bun_start(const char* /*version*/) {
  jitscope::runtimes::guard(jitscope::bun::start);
}
