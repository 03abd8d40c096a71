#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "cli/heap_report.h"
#include "cli/terminal.h"
#include "format/error.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

constexpr size_t kGroups = 3;
constexpr size_t kNearMisses = 8;

std::optional<uint32_t> parse_id(std::string_view text) {
  if (text.starts_with('@')) text.remove_prefix(1);
  uint32_t id = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), id);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(id) : std::nullopt;
}

uint32_t find_type(const HeapGraph& graph, const std::string& wanted) {
  std::vector<std::string_view> near;
  for (uint32_t type = 0; type < graph.types.size(); ++type) {
    if (graph.types[type] == wanted) return type;
    if (near.size() < kNearMisses && strcasestr(graph.types[type].c_str(), wanted.c_str()) != nullptr)
      near.emplace_back(graph.types[type]);
  }
  throw Error(fmt::format("the snapshot has no type {}{}{}", wanted,
                          near.empty() ? "" : "; it has: ", fmt::join(near, ", ")));
}

}  // namespace

void print_why(const HeapGraph& graph, const ReportOptions& report, const std::string& wanted) {
  const RetainingPaths paths(graph);
  const auto id = parse_id(wanted);
  std::vector<PathGroup> groups;
  if (id) {
    const auto found = std::find_if(graph.nodes.begin(), graph.nodes.end(),
                                    [&](const HeapNode& node) { return node.id == *id; });
    if (found == graph.nodes.end()) throw Error(fmt::format("the snapshot has no object @{}", *id));
    const auto node = static_cast<NodeId>(found - graph.nodes.begin());
    if (node == kRootNode || !paths.path_to(node).empty()) groups.push_back({node, 1, found->size});
  } else {
    const uint32_t type = find_type(graph, wanted);
    std::copy_if(paths.groups().begin(), paths.groups().end(), std::back_inserter(groups),
                 [&](const PathGroup& group) { return graph.nodes[group.example].type == type; });
    std::stable_sort(groups.begin(), groups.end(),
                     [](const PathGroup& a, const PathGroup& b) { return a.count > b.count; });
  }
  const PathOf owner = id ? PathOf::object : PathOf::group;
  const auto path_of = [&](const PathGroup& group) {
    return id ? paths.path_to(group.example) : paths.path_to(group);
  };
  uint64_t total = 0;
  for (const PathGroup& group : groups) total += group.count;

  if (report.json) {
    JsonWriter json;
    json.object([&] {
      json.field("count", total);
      json.objects("rows", first_rows(groups, report), [&](const PathGroup& group) {
        json.field("count", group.count);
        json.field("self", group.self);
        json.field("id", graph.nodes[group.example].id);
        write_path(json, graph, path_of(group), owner);
      });
    });
    return print_json(json);
  }
  if (groups.empty())
    return print_line(fmt::format("No strong path leads to {}: it is garbage, or only weakly held.", wanted));
  const auto shown = first_rows(groups, report, kGroups);
  for (const PathGroup& group : shown) {
    if (&group != shown.data()) print_line();
    print_heading(
        id ? fmt::format("{} @{}, {}", describe_node(graph, group.example), *id, size_text(group.self))
           : fmt::format("{} of {} {} ({}), such as @{}", number_text(group.count), number_text(total),
                         wanted, size_text(group.self), graph.nodes[group.example].id));
    print_path(graph, path_of(group), owner);
  }
  if (groups.size() > shown.size())
    print_line(fmt::format("and {}; see --limit", count_text(groups.size() - shown.size(), "rarer path")));
}

}  // namespace jitscope::cli
