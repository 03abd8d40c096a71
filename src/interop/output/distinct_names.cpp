#include "interop/output/distinct_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

namespace jitscope::interop {
namespace {

using namespace analysis;

// With that many of its folders.
std::string_view end_of_path(std::string_view path, size_t folders) {
  size_t start = path.size();
  for (size_t i = 0; i <= folders; ++i) {
    start = start > 0 ? path.rfind('/', start - 1) : std::string_view::npos;
    if (start == std::string_view::npos) return path;
  }
  return path.substr(start + 1);
}

// The program's own `run` should not change its name because the runtime has one too. Lower is nearer to the
// program.
int distance_of(const Function& function) {
  if (function.kind != FunctionKind::managed)
    return end_of_path(function.file, 0).find(".so") == std::string_view::npos ? 3 : 4;
  if (function.file.find("/node_modules/") != std::string::npos) return 1;
  return function.file.find(':') < function.file.find('/') || function.line == 0 ? 2 : 0;
}

// For each file, the shortest end that no other has.
std::map<std::string_view, std::string_view> short_files(const std::set<std::string_view>& files) {
  std::map<std::string_view, std::string_view> result;
  std::vector<std::string_view> left(files.begin(), files.end());
  for (size_t folders = 0; !left.empty(); ++folders) {
    std::map<std::string_view, size_t> counts;
    for (const std::string_view file : left) ++counts[end_of_path(file, folders)];
    std::erase_if(left, [&](std::string_view file) {
      const std::string_view end = result[file] = end_of_path(file, folders);
      return counts[end] == 1 || end == file;
    });
  }
  return result;
}

// `group` has one name.
void add_places(const Profile& profile, const std::vector<FunctionId>& group,
                std::vector<std::string>& names) {
  std::set<std::string_view> files;
  std::map<std::pair<std::string_view, uint32_t>, size_t> on_line;
  std::map<int, size_t> at_distance;
  for (const FunctionId id : group) {
    const Function& function = profile.functions[id];
    files.insert(function.file);
    ++on_line[{function.file, function.line}];
    ++at_distance[distance_of(function)];
  }
  const auto shortened = short_files(files);
  const auto [nearest, count] = *at_distance.begin();
  for (const FunctionId id : group) {
    const Function& function = profile.functions[id];
    const bool is_nameless = function.name.starts_with('(') && function.kind == FunctionKind::managed &&
                             (!function.file.empty() || function.line != 0);
    if (!is_nameless && count == 1 && distance_of(function) == nearest) continue;
    const bool needs_column = on_line[{function.file, function.line}] > 1 && function.column != 0;
    std::string place(shortened.at(function.file));
    if (function.line != 0) place += fmt::format(":{}", function.line);
    if (needs_column) place += fmt::format("{}{}", function.line != 0 ? ":" : " #", function.column);
    if (!place.empty()) names[id] += ' ' + place;
  }
}

}  // namespace

std::vector<std::string> distinct_names(const Profile& profile) {
  std::vector<std::string> names;
  std::map<std::string_view, std::vector<FunctionId>> groups;
  for (FunctionId id = 0; id < profile.functions.size(); ++id) {
    names.push_back(profile.functions[id].name);
    groups[profile.functions[id].name].push_back(id);
  }
  for (const auto& [name, group] : groups) {
    if (group.size() > 1 || name.starts_with('(')) add_places(profile, group, names);
  }
  // Two can differ in nothing but their kind, and a program can give a function any name.
  std::set<std::string_view> taken;
  for (std::string& name : names) {
    const size_t size = name.size();
    for (size_t number = 2; taken.contains(name); ++number)
      name.replace(size, std::string::npos, fmt::format(" #{}", number));
    taken.insert(name);
  }
  return names;
}

}  // namespace jitscope::interop
