// Any runtime's heap as V8's .heapsnapshot. Texts keep their numbers, and the names of types and our
// own labels follow them.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "interop/io/json_writer.h"
#include "interop/output/exporters.h"
#include "interop/v8_heap/v8_heap_labels.h"

namespace jitscope::interop {
namespace {

using namespace analysis;

constexpr std::array<std::string_view, 15> kNodeTypes = {"hidden",
                                                         "array",
                                                         "string",
                                                         "object",
                                                         "code",
                                                         "closure",
                                                         "regexp",
                                                         "number",
                                                         "native",
                                                         "synthetic",
                                                         "concatenated string",
                                                         "sliced string",
                                                         "symbol",
                                                         "bigint",
                                                         "object shape"};
constexpr std::array kNodeFields = {"type",       "name",          "id",          "self_size",
                                    "edge_count", "trace_node_id", "detachedness"};
constexpr std::array kEdgeTypes = {"context", "element",  "property", "internal",
                                   "hidden",  "shortcut", "weak"};

enum NodeType { kString = 2, kObject = 3 };
enum EdgeType { kElement = 1, kProperty = 2, kInternal = 3, kWeak = 6 };

// By EdgeKind. An edge with no label here keeps its own.
struct EdgeForm {
  EdgeType type;
  std::string_view label;
};
constexpr std::array<EdgeForm, 6> kEdgeForms = {{{kProperty},
                                                 {kElement},
                                                 {kInternal, kEphemeronLabel},
                                                 {kWeak},
                                                 {kWeak, kTableValueLabel},
                                                 {kWeak, kFinalizerLabel}}};

// A type such as "(closure)" is one of V8's own.
size_t node_type_of(std::string_view type) {
  const auto* found = std::find_if(kNodeTypes.begin(), kNodeTypes.end(),
                                   [&](std::string_view name) { return type == fmt::format("({})", name); });
  return found != kNodeTypes.end() ? found - kNodeTypes.begin() : size_t{kObject};
}

std::string header_of(const HeapGraph& graph) {
  const auto quoted = [](const auto& names) { return fmt::format(R"(["{}"])", fmt::join(names, R"(",")")); };
  return fmt::format(
      R"({{"snapshot":{{"meta":{{"node_fields":{},"node_types":[{},"string","number","number","number","number","number"],)"
      R"("edge_fields":["type","name_or_index","to_node"],"edge_types":[{},"string_or_number","node"],)"
      R"("trace_function_info_fields":[],"trace_node_fields":[],"sample_fields":["timestamp_us","last_assigned_id"],)"
      R"("location_fields":["object_index","script_id","line","column"]}},)"
      R"("node_count":{},"edge_count":{},"trace_function_count":0}},)",
      quoted(kNodeFields), quoted(kNodeTypes), quoted(kEdgeTypes), graph.nodes.size(), graph.edges.size());
}

class V8HeapWriter {
 public:
  V8HeapWriter(const HeapGraph& graph, const std::function<void(std::string_view)>& write)
      : graph_(graph), write_(write) {}

  void write() {
    write_(header_of(graph_));
    std::vector<size_t> node_types(graph_.types.size());
    for (uint32_t type = 0; type < node_types.size(); ++type)
      node_types[type] = node_type_of(graph_.types[type]);
    write_rows("\n\"nodes\":[", graph_.nodes.size(), [&](NodeId id) {
      const HeapNode& node = graph_.nodes[id];
      const size_t type = node.is_string != 0 ? size_t{kString} : node_types[node.type];
      // The viewers take an even id for that of a native object.
      add("{},{},{},{},{},0,0", type, type == kObject ? graph_.texts.size() + node.type : node.name,
          2 * uint64_t{id} + 1, node.size, graph_.edges_of(id).size());
    });
    const uint32_t first_label = graph_.texts.size() + graph_.types.size();
    write_rows("],\n\"edges\":[", graph_.edges.size(), [&](size_t index) {
      const HeapEdge edge = graph_.edges[index];
      const auto kind = static_cast<uint32_t>(edge.kind);
      add("{},{},{}", static_cast<int>(kEdgeForms[kind].type),
          kEdgeForms[kind].label.empty() ? edge.label : first_label + kind,
          uint64_t{edge.target} * kNodeFields.size());
    });
    write_rows(
        "],\n\"trace_function_infos\":[],\n\"trace_tree\":[],\n\"samples\":[],\n\"locations\":[],"
        "\n\"strings\":[",
        first_label + kEdgeForms.size(), [&](uint32_t number) {
          JsonWriter json;
          json.value(number < graph_.texts.size() ? graph_.texts[number]
                     : number < first_label ? std::string_view(graph_.types[number - graph_.texts.size()])
                                            : kEdgeForms[number - first_label].label);
          add("{}", json.text());
        });
    write_("]}");
  }

 private:
  template <class... Values>
  void add(fmt::format_string<Values...> format, Values&&... values) {
    fmt::format_to(std::back_inserter(buffer_), format, std::forward<Values>(values)...);
  }

  template <class AddRow>
  void write_rows(std::string_view lead, size_t count, AddRow add_row) {
    constexpr size_t kPieceSize = 1 << 20;
    write_(lead);
    for (size_t row = 0; row < count; ++row) {
      if (row > 0) buffer_.push_back(',');
      add_row(row);
      buffer_.push_back('\n');
      if (buffer_.size() < kPieceSize && row + 1 < count) continue;
      write_({buffer_.data(), buffer_.size()});
      buffer_.clear();
    }
  }

  const HeapGraph& graph_;
  const std::function<void(std::string_view)>& write_;
  fmt::memory_buffer buffer_;
};

}  // namespace

void export_v8_heap(const HeapGraph& graph, const std::function<void(std::string_view)>& write) {
  V8HeapWriter(graph, write).write();
}

}  // namespace jitscope::interop
