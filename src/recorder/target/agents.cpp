#include "recorder/target/agents.h"

#include <fmt/format.h>

#include <array>

#include "base/error.h"
#include "injection/malloc_link.h"
#include "injection/ports.h"

namespace jitscope::recorder {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPreload = "libjitscope-preload.so";

fs::path require(const char* name) {
  fs::path file = agent_folder() / name;
  std::error_code ignored;
  if (fs::exists(file, ignored)) return file;
  throw Error(fmt::format("the agent {} is missing; keep bin/ and lib/ together, or run scripts/build",
                          file.string()));
}

constexpr const char* kBusyJavaScript = "for (const end = Date.now() + 200; Date.now() < end; );";

constexpr const char* kSpiderMonkeyMark = "_Z27JS_GetImplementationVersionv";

constexpr EngineMarks kDenoOrBun{"napi_get_node_version", nullptr,
                                 "the agents for Deno and Bun work only in a program that `record` starts"};

constexpr std::array kAgents = {
    Agent{"node",
          "v8.so",
          nullptr,
          {"node", "probe.cjs", kBusyJavaScript, "nodejs"},
          {"_ZN4node10NewContextEPN2v87IsolateENS0_5LocalINS0_14ObjectTemplateEEE"}},
    Agent{"deno", "deno.so", nullptr, {"deno", "probe.js", kBusyJavaScript, "Deno"}, kDenoOrBun},
    Agent{"bun", "bun.so", nullptr, {"bun", "probe.js", kBusyJavaScript, "Bun"}, kDenoOrBun},
    // The compiler is itself a program on Mono.
    Agent{"mono",
          "libmono-profiler-jitscope.so",
          "libmono-2.0-dev",
          {"mcs", "probe.cs", "class Probe { static void Main() {} }", "mono-mcs"},
          {"mono_profiler_create"}},
    Agent{"spidermonkey",
          "spidermonkey-102.so",
          "libmozjs-102-dev",
          {"gjs", "probe.js", kBusyJavaScript, "gjs"},
          {kSpiderMonkeyMark, "libmozjs-102.so"}},
    Agent{"spidermonkey",
          "spidermonkey-128.so",
          "libmozjs-128-dev",
          {},
          {kSpiderMonkeyMark, "libmozjs-128.so"}},
    Agent{"spidermonkey",
          "spidermonkey-140.so",
          "libmozjs-140-dev",
          {},
          {kSpiderMonkeyMark, "libmozjs-140.so"}},
    Agent{"dart",
          "dart.so",
          nullptr,
          {"dart", "probe.dart",
           "void main() { for (final watch = Stopwatch()..start(); watch.elapsedMilliseconds < 200;) {} }",
           "the Dart SDK"},
          {"Dart_VersionString"}},
    Agent{"java",
          "jvm.so",
          "default-jdk-headless",
          {"javac", "Probe.java", "class Probe {}", "default-jdk-headless"},
          {"JNI_GetCreatedJavaVMs", "libjvm.so"}},
    Agent{"dotnet", "dotnet.so", nullptr, {}, {"MetaDataGetDispenser"}},
};

}  // namespace

std::span<const Agent> agents() { return kAgents; }

fs::path library_file() { return agent_folder().parent_path() / "libjitscope.so.1"; }

fs::path find_preload() {
  for (const Agent& agent : kAgents) {
    if (agent.headers == nullptr && is_agent_ported(agent.file)) require(agent.file);
  }
  require(JITSCOPE_MALLOC_LIBRARY);
  return require(kPreload);
}

}  // namespace jitscope::recorder
