#include "interop/viewers/firefox_stacks.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <charconv>

#include "symbols/first_segment.h"
#include "symbols/source_map_file.h"

namespace jitscope::interop {

using namespace analysis;

namespace {

std::string script_path(std::string_view url) {
  constexpr std::string_view kLoadedBy = " -> ";
  if (const size_t arrow = url.rfind(kLoadedBy); arrow != std::string_view::npos)
    url.remove_prefix(arrow + kLoadedBy.size());
  return url.starts_with("file://") ? symbols::path_of_file_url(std::string(url)) : std::string(url);
}

std::string library_path(const Json& library) {
  const std::string_view path = text_of(member(library, "path"));
  return std::string(path.empty() ? text_of(member(library, "name")) : path);
}

std::string bytes_of_hex(std::string_view hex) {
  std::string bytes;
  for (; hex.size() >= 2; hex.remove_prefix(2)) {
    uint8_t byte = 0;
    std::from_chars(hex.data(), hex.data() + 2, byte, 16);
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

}  // namespace

FirefoxStacks::FirefoxStacks(JsonImport& in)
    : in_(in), symbolizer_([&in](const std::string& message) { in.profile.add_warning(message); }) {}

std::span<const FirefoxStacks::Stack> FirefoxStacks::of(const FirefoxThread& thread) {
  const Json& table = thread.table("stackTable");
  if (std::exchange(table_, &table) == &table) return stacks_;
  const Frames frames = member(table, "schema").IsObject() ? gecko_frames(thread) : processed_frames(thread);
  const FirefoxColumn categories(in_, thread.table("frameTable"), "category");
  const FirefoxColumn leaves(in_, table, "frame");
  const FirefoxColumn prefixes(in_, table, "prefix");
  const FirefoxColumn offsets(in_, table, "prefixOffset");
  stacks_.clear();
  for (size_t row = 0; row < leaves.size(); ++row) {
    Stack stack;
    if (!prefixes[row].IsNull()) stack = stacks_[in_.index(prefixes[row], row, "earlier stack")];
    if (const double offset = in_.number(offsets[row], "prefixOffset"); offset != 0)
      stack = stacks_[in_.index(Json(static_cast<double>(row) - offset), row, "earlier stack")];
    const size_t leaf = in_.index(leaves[row], frames.size(), "frame");
    for (const FrameId frame : frames[leaf]) stack.id = in_.profile.stacks.push(stack.id, frame);
    if (const std::string_view category = thread.category(in_, categories[leaf]); !category.empty())
      stack.activity = category == "GC / CC" || category == "gc" ? Activity::collecting : Activity::running;
    stacks_.push_back(stack);
  }
  return stacks_;
}

Function FirefoxStacks::unnamed_in(const Json& library) {
  in_.profile.add_warning(
      in_.import.name +
      " has addresses without names; to name them, load it in the Firefox Profiler on the "
      "machine that it is from, and download it from there");
  return unknown_in(library_path(library));
}

// As in "0x7f12", "name (in library) + 12", "name (url:line:column)" or "url:line". The rest are labels.
Function FirefoxStacks::gecko_function(const FirefoxThread& thread, std::string_view location) {
  static const RE2 kNative(R"((.*) \(in ([^)]*)\)(?: \+ \d+| \(.*:.*\))?)", RE2::Latin1);
  static const RE2 kFunction(R"((.*) \((.+?):(\d{1,9})(?::(\d{1,9}))?\)(?:\[\d+\])?)", RE2::Latin1);
  static const RE2 kScript(R"(()(.+?):(\d{1,9})(?::(\d{1,9}))?(?:\[\d+\])?)", RE2::Latin1);
  if (uint64_t address = 0; location.starts_with("0x")) {
    std::from_chars(location.data() + 2, location.data() + location.size(), address, 16);
    const auto has_it = [&](const Json& library) {
      const Json& start = member(library, "start");
      const Json& end = member(library, "end");
      const auto at = static_cast<double>(address);
      return start.IsNumber() && end.IsNumber() && start.GetDouble() <= at && at < end.GetDouble();
    };
    const Json& libraries = member(thread.root, "libs");
    if (!libraries.IsArray()) return unnamed_in(null_json());
    const Json* library = std::find_if(libraries.Begin(), libraries.End(), has_it);
    return unnamed_in(library != libraries.End() ? *library : null_json());
  }
  Function function{.kind = FunctionKind::native};
  if (RE2::FullMatch(location, kNative, &function.name, &function.file)) return function;
  std::string column;
  for (const RE2* form : {&kFunction, &kScript}) {
    if (!RE2::FullMatch(location, *form, &function.name, &function.file, &function.line, &column)) continue;
    return {function.name.empty() ? "(root scope)" : function.name, script_path(function.file), function.line,
            column.empty() ? 0 : static_cast<uint32_t>(std::stoul(column)), FunctionKind::managed};
  }
  return {.name = std::string(location), .kind = FunctionKind::runtime};
}

FirefoxStacks::Frames FirefoxStacks::gecko_frames(const FirefoxThread& thread) {
  const std::span<const Json> strings = thread.strings(in_);
  const FirefoxColumn locations(in_, thread.table("frameTable"), "location");
  const FirefoxColumn lines(in_, thread.table("frameTable"), "line");
  Frames frames;
  for (size_t row = 0; row < locations.size(); ++row) {
    const Function function =
        gecko_function(thread, text_of(strings[in_.index(locations[row], strings.size(), "string")]));
    const uint32_t line = function.kind == FunctionKind::managed ? small_number_of(lines[row]) : 0;
    frames.push_back({in_.profile.add_frame({function, {function.file, line}})});
  }
  return frames;
}

// samply saves only addresses, which count from the start of a library. Its `codeId` is the build id.
std::vector<symbols::Frame> FirefoxStacks::frames_in(const Json& library, const Json& address) {
  const std::string path = library_path(library);
  const uint32_t offset = small_number_of(address, UINT32_MAX);
  const std::string_view build_id = text_of(member(library, "codeId"));
  if (!path.starts_with('/') || build_id.empty() || offset == UINT32_MAX) return {{unnamed_in(library)}};
  const auto [module, is_new] = modules_.try_emplace(&library);
  if (is_new)
    module->second = {
        .bias = symbols::first_segment_address(path), .path = path, .build_id = bytes_of_hex(build_id)};
  return symbolizer_.frames_at({.module = &module->second, .offset = module->second.bias + offset});
}

FirefoxStacks::Frames FirefoxStacks::processed_frames(const FirefoxThread& thread) {
  const auto column = [&](const char* table, const char* name) {
    return FirefoxColumn(in_, thread.table(table), name);
  };
  const FirefoxColumn functions = column("frameTable", "func");
  const FirefoxColumn frame_lines = column("frameTable", "line");
  const FirefoxColumn addresses = column("frameTable", "address");
  const FirefoxColumn depths = column("frameTable", "inlineDepth");
  const FirefoxColumn frame_libraries = column("frameTable", "lib");
  const FirefoxColumn names = column("funcTable", "name");
  const FirefoxColumn is_js = column("funcTable", "isJS");
  const FirefoxColumn files = column("funcTable", "fileName");
  const FirefoxColumn sources = column("funcTable", "source");
  const FirefoxColumn lines = column("funcTable", "lineNumber");
  const FirefoxColumn columns = column("funcTable", "columnNumber");
  const FirefoxColumn resources = column("funcTable", "resource");
  const FirefoxColumn source_files = column("sources", "filename");
  const FirefoxColumn resource_libraries = column("resourceTable", "lib");
  const FirefoxColumn libraries(in_, thread.owner_of("libs"), "libs");
  const std::span<const Json> strings = thread.strings(in_);
  const auto text = [&](const Json& index) {
    return index.IsNull() ? "" : text_of(strings[in_.index(index, strings.size(), "string")]);
  };

  Frames frames(functions.size());
  for (size_t row = 0; row < frames.size(); ++row) {
    const size_t at = in_.index(functions[row], names.size(), "function");
    const std::string_view name = text(names[at]);
    const Json& library =
        libraries[frame_libraries.size() > 0 ? frame_libraries[row] : resource_libraries[resources[at]]];
    if (name.starts_with("0x") && !is_js[at].IsTrue()) {
      for (const symbols::Frame& frame : frames_in(library, addresses[row]))
        frames[row].push_back(in_.profile.add_frame(frame));
      continue;
    }
    std::string file = script_path(text(sources[at].IsNull() ? files[at] : source_files[sources[at]]));
    if (file.empty()) file = library_path(library);
    const FunctionKind kind = is_js[at].IsTrue() ? FunctionKind::managed
                              : file.empty()     ? FunctionKind::runtime
                                                 : FunctionKind::native;
    frames[row] = {in_.profile.add_frame({{std::string(name.empty() ? "(anonymous)" : name), file,
                                           small_number_of(lines[at]), small_number_of(columns[at]), kind},
                                          {file, small_number_of(frame_lines[row])},
                                          "",
                                          small_number_of(depths[row]) > 0})};
  }
  return frames;
}

}  // namespace jitscope::interop
