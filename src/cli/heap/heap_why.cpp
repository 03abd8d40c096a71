#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "base/error.h"
#include "cli/common/terminal.h"
#include "cli/heap/heap_report.h"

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

NodeId find_object(const HeapGraph& graph, uint32_t id) {
  const auto found = std::find_if(graph.nodes.begin(), graph.nodes.end(),
                                  [&](const HeapNode& node) { return node.id == id; });
  if (found == graph.nodes.end()) throw Error(fmt::format("the snapshot has no object @{}", id));
  return static_cast<NodeId>(found - graph.nodes.begin());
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
  const auto id = parse_id(wanted);
  const NodeId node = id ? find_object(graph, *id) : kNoNode;
  const uint32_t type = id ? graph.nodes[node].type : find_type(graph, wanted);
  const DominatorTree tree = find_dominators(graph);
  const RetainedSizes sizes(tree);
  const RetainingPaths paths(graph);
  const PathGroup alone{node, 1, id ? graph.nodes[node].size : 0};
  std::vector<RankedPath> rows;
  if (!id) rows = std::move(paths.ranked_by_type(sizes)[type]);
  if (id && tree.ranks[node] != kNoNode) rows.push_back({&alone, sizes.of_node(node)});
  const PathOf owner = id ? PathOf::object : PathOf::group;
  const auto path_of = [&](const RankedPath& row) {
    return id ? paths.path_to(node) : paths.path_to(*row.group);
  };
  uint64_t total = 0;
  for (const RankedPath& row : rows) total += row.group->count;

  if (report.json) {
    JsonWriter json;
    json.object([&] {
      json.field("count", total);
      json.objects("rows", first_rows(rows, report), [&](const RankedPath& row) {
        json.field("count", row.group->count);
        json.field("self", row.group->self);
        json.field("retained", row.retained);
        json.field("id", graph.nodes[row.group->example].id);
        write_path(json, graph, path_of(row), owner);
      });
    });
    return print_json(json);
  }
  if (rows.empty()) {
    return print_line(fmt::format(
        "No strong path leads to {}: it is garbage, is only weakly held, or waits for a finalizer.", wanted));
  }
  const auto shown = first_rows(rows, report, kGroups);
  for (const RankedPath& row : shown) {
    const PathGroup& group = *row.group;
    if (&row != shown.data()) print_line();
    const std::string bytes =
        fmt::format("{} retained, {} self", size_text(row.retained), size_text(group.self));
    print_heading(id ? fmt::format("{} @{}, {}", describe_node(graph, node), *id, bytes)
                     : fmt::format("{} of {} {} ({}), such as @{}", number_text(group.count),
                                   number_text(total), wanted, bytes, graph.nodes[group.example].id));
    print_path(graph, path_of(row), owner);
  }
  if (rows.size() > shown.size())
    print_line(fmt::format("and {}; see --limit", count_text(rows.size() - shown.size(), "lighter path")));
}

}  // namespace jitscope::cli
