#include "symbols/symbolizer.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "symbols/source_map_file.h"

namespace jitscope::symbols {
namespace {

// Some compilers name sources by URL, which libdw joins to an empty folder.
std::string source_path(std::string_view file) {
  const size_t colon = file.find(':');
  if (colon == std::string_view::npos) return std::string(file);
  if (file.rfind('/', colon) == 0) file.remove_prefix(1);
  return file.starts_with("file://") ? path_of_file_url(file) : std::string(file);
}

}  // namespace

void Symbolizer::add(format::SourceMap map) {
  const uint32_t id = map.id;
  const bool has_source = !map.sections.empty() && !map.sections[0].sources.empty();
  const std::string first_source = has_source ? map.sections[0].sources[0] : "a script";
  try {
    maps_.try_emplace(id, std::move(map));
  } catch (const Error& error) {
    warn_(fmt::format("the source map for {} is not used: {}", first_source, error.what()));
  }
}

const SourceMap* Symbolizer::map_of(const SourceFunction& function) const {
  const auto map = maps_.find(function.source_map);
  return map != maps_.end() ? &map->second : nullptr;
}

Function Symbolizer::original_function(const SourceFunction& function, FunctionKind kind) const {
  if (function.name.empty()) return {.name = "[unknown]"};
  Function result{function.name, function.file, function.line, function.column, kind};
  const SourceMap* map = map_of(function);
  if (map == nullptr) return result;
  // Top-level code starts with the file, and of a bundle it is no one source's.
  if (function.line <= 1 && function.column <= 1 && function.name.starts_with('(')) {
    if (!map->only_source().empty()) result.file = map->only_source();
    return result;
  }
  const auto start = map->find(function.line, function.column);
  // A file that was transformed in memory has no line for a function that the transform added.
  if (!start && map->only_source() == function.file) result.line = result.column = 0;
  if (!start) return result;
  result = {function.name, std::string(start->file), start->line, start->column, kind};

  // A function starts at its parameters, so its name, which a minifier may have changed, ends there.
  const std::string_view name = std::string_view(function.name).substr(0, function.name.find(" ("));
  const size_t own_name = name.find_last_of(". ") + 1;
  const size_t length = name.size() - own_name;
  const bool is_anonymous = name.starts_with('(');
  const auto named = !is_anonymous && length < function.column
                         ? map->find(function.line, function.column - length)
                         : std::nullopt;
  if (named && !named->name.empty()) result.name.replace(own_name, length, named->name);
  return result;
}

SourceLine Symbolizer::original_line(const SourceFunction& function, uint32_t line, uint32_t column) const {
  const SourceMap* map = map_of(function);
  if (map != nullptr && line == 0) return {original_function(function, FunctionKind::managed).file, 0};
  const auto original = map != nullptr ? map->find(line, column) : std::nullopt;
  return original ? SourceLine{std::string(original->file), original->line} : SourceLine{function.file, line};
}

std::vector<Frame> Symbolizer::code_frames(const Code& code, uint64_t offset) const {
  if (code.kind == format::CodeKind::dispatch) return {};
  const FunctionKind kind = kind_of(code);
  std::vector<Frame> frames;
  for (format::Position position = code.position_at(offset);;) {
    const bool inlined = position.inlined_call - 1 < code.calls.size();
    const SourceFunction& function = code.function_of(position.inlined_call);
    frames.push_back({original_function(function, kind),
                      original_line(function, position.line, position.column), code.tier,
                      inlined || code.inlined, code.kind == format::CodeKind::unknown});
    if (!inlined) break;
    const Code::Call& call = code.calls[position.inlined_call - 1];
    position = {0, call.line, call.column, call.caller};
  }
  std::reverse(frames.begin(), frames.end());
  return frames;
}

std::vector<Frame> Symbolizer::native_frames(const Module& module, Address address) {
  std::vector<Frame> frames;
  for (const format::NativeFrame& frame : natives_.look_up(module, address).symbol.frames) {
    const std::string file = frame.file.empty() ? module.path : source_path(frame.file);
    // Among functions that were compiled ahead of time, those without a source are the runtime's stubs.
    const FunctionKind kind = module.tier.empty()  ? FunctionKind::native
                              : frame.file.empty() ? FunctionKind::runtime
                                                   : FunctionKind::managed;
    frames.push_back({.function = {frame.name, file, frame.function_line, 0, kind},
                      .place = {file, frame.line},
                      .tier = module.tier,
                      .inlined = !frames.empty()});
  }
  if (!frames.empty()) return frames;
  const Function nameless =
      module.name.empty()
          ? Function{fmt::format("[unknown in {}]", module.path.substr(module.path.rfind('/') + 1)),
                     module.path}
          : Function{.name = module.name, .file = module.path, .kind = FunctionKind::native};
  return {{.function = nameless, .place = {module.path}, .is_nameless = true}};
}

std::vector<Frame> Symbolizer::frames_at(const Place& place) {
  if (place.code != nullptr) return code_frames(*place.code, place.offset);
  if (place.module != nullptr) return native_frames(*place.module, place.offset);
  return {{.function = {.name = "[unknown]"}}};
}

}  // namespace jitscope::symbols
