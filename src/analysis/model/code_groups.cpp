#include "analysis/model/code_groups.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>

namespace jitscope::analysis {
namespace {

struct RuntimeFiles {
  std::string_view prefix;
  const char* package;
};

constexpr auto kRuntimeFiles = std::to_array<RuntimeFiles>({
    {"node:", "[node]"},
    {"ext:", "[deno]"},
    {"dart:", "[dart]"},
    {"org-dartlang-sdk:", "[dart]"},
    {"resource:///org/gnome/gjs/", "[gjs]"},
    {"gi://", "[gjs]"},
    {"self-hosted", "[engine]"},
    {"wasm://", "[wasm]"},
});

// The name of the installed package that has this file, or "".
std::string installed_package(const std::string& file) {
  static const std::array<RE2, 8> kLayouts = {
      // The last node_modules decides, which serves nested packages, pnpm's store and Yarn's archives.
      RE2(R"((?s)^(?:.*/)?node_modules/((?:@[^/]+/)?[^/]+))"),
      // Deno's cache of npm packages, its registry, and its older one.
      RE2(R"(/npm/[^/]+[._][^/]+/((?:@[^/]+/)?[^/]+)/\d+\.\d+\.\d[^/]*/)"),
      RE2(R"(^https://jsr\.io/(@[^/]+/[^/]+)/)"), RE2(R"(^https://deno\.land/(?:x/)?([^/@]+))"),
      RE2(R"(^package:([^/]+)/)"),                                 // Dart.
      RE2(R"(pub[-_]cache/(?:hosted/[^/]+|git)/(\w+)-[^/]+/)"),    // Dart's downloads.
      RE2(R"(([^/]+\.(?:dll|exe))$)"),                             // An assembly without symbols.
      RE2(R"(/mcs/class/(?:referencesource/)?([^/]+)/.*\.cs$)")};  // Mono's class libraries, with symbols.
  std::string name;
  for (const RE2& layout : kLayouts) {
    if (RE2::PartialMatch(file, layout, &name)) break;
  }
  return name;
}

// Native code with debug information has the path of its source, and not that of its binary.
bool is_native_source(const Function& function) {
  static const RE2 kSource(R"(\.(c|cc|cpp|cxx|h|hh|hpp|inc|rs|go|zig|[sS])$)");
  return function.line != 0 || RE2::PartialMatch(function.file, kSource);
}

// The JVM knows a source file only by its package, as in "java/util/HashMap.java".
Function java_package(std::string folder) {
  static const RE2 kJdk("^(java|jdk|sun)/");
  if (RE2::PartialMatch(folder, kJdk)) return {.name = "[java]", .kind = FunctionKind::runtime};
  folder.pop_back();
  std::replace(folder.begin(), folder.end(), '/', '.');
  return {.name = std::move(folder), .kind = FunctionKind::managed};
}

Function package_of(const Function& function) {
  const std::string& file = function.file;
  for (const auto& [prefix, package] : kRuntimeFiles) {
    if (file.starts_with(prefix)) return {.name = package, .kind = FunctionKind::runtime};
  }
  static const RE2 kJvmSource(R"(((?:[\w$]+/)+)[^/]+\.(?:java|kt|scala|groovy|clj))");
  if (std::string folder; RE2::FullMatch(file, kJvmSource, &folder)) return java_package(std::move(folder));
  if (std::string name = installed_package(file); !name.empty())
    return {.name = std::move(name), .kind = FunctionKind::managed};
  if (function.kind == FunctionKind::managed) return {.name = "[your code]", .kind = FunctionKind::managed};
  return {.name = is_native_source(function) ? "[native code]" : file.substr(file.rfind('/') + 1),
          .kind = FunctionKind::native};
}

}  // namespace

Function group_of(const Function& function, GroupBy by) {
  if (by == GroupBy::function) return function;
  if (function.file.empty()) {
    // A synthetic frame is a group of its own.
    const bool is_synthetic = function.kind != FunctionKind::managed && function.name.starts_with('[');
    return {.name = is_synthetic                             ? function.name
                    : function.kind == FunctionKind::runtime ? "[engine]"
                                                             : "[no file]",
            .kind = is_synthetic || function.kind == FunctionKind::runtime ? function.kind
                                                                           : FunctionKind::unknown};
  }
  Function package = package_of(function);
  if (by == GroupBy::package) return package;
  return {.name = function.file, .file = function.file, .kind = package.kind};
}

void replace_functions_by_groups(Profile& profile, GroupBy by) {
  if (by == GroupBy::function) return;
  std::vector<std::optional<FunctionId>> groups(profile.functions.size());
  HashInterner<Frame, FrameHash> frames;
  for (FrameId id = 0; id < profile.frames.size(); ++id) {
    std::optional<FunctionId>& group = groups[profile.frames[id].function];
    if (!group) group = profile.functions.intern(group_of(profile.function_of(id), by));
    // The line keeps the frames apart, and so their ids stay.
    frames.intern({.function = *group, .line = id});
  }
  profile.frames = std::move(frames);
}

}  // namespace jitscope::analysis
