// V8's .heapsnapshot: a header that gives the layout, rows of integers for nodes and for edges, and strings.

#include <fmt/core.h>
#include <rapidjson/document.h>
#include <rapidjson/pointer.h>

#include <algorithm>
#include <charconv>
#include <set>
#include <unordered_map>

#include "analysis/model/text.h"
#include "interop/input/heap_import.h"
#include "interop/io/json_scanner.h"
#include "interop/v8_heap/v8_heap_labels.h"
#include "interop/v8_heap/v8_heap_roots.h"

namespace jitscope::interop {
namespace {

using namespace analysis;
using Names = std::vector<std::string>;

constexpr size_t kStringLimit = 1024;

// What our agent adds to V8's snapshot. docs/format.md is the specification.
constexpr std::string_view kExternalStringsKey = "jitscope_external_strings";
constexpr std::string_view kPeakBytesKey = "jitscope_peak_bytes";
constexpr std::string_view kLostScopesKey = "jitscope_lost_scopes";

// How to read an edge of each of V8's types.
enum class EdgeRule { property, variable, internal, indexed, shortcut, weak };

EdgeRule rule_for(std::string_view type) {
  if (type == "element" || type == "hidden") return EdgeRule::indexed;
  if (type == "weak") return EdgeRule::weak;
  if (type == "context") return EdgeRule::variable;
  return type == "internal"   ? EdgeRule::internal
         : type == "shortcut" ? EdgeRule::shortcut
                              : EdgeRule::property;
}

struct Header {
  Names node_fields;
  Names node_types;
  Names edge_fields;
  Names edge_types;
  uint64_t node_count = 0;
  uint64_t edge_count = 0;
};

// For an edge called "1 / part of key (...) -> value (...) pair in WeakMap (table @7)", that id.
std::optional<uint32_t> weak_table_in(std::string_view name) {
  constexpr std::string_view kLead = "pair in WeakMap (table @";
  const size_t lead = name.ends_with(')') ? name.rfind(kLead) : std::string_view::npos;
  if (lead == std::string_view::npos) return std::nullopt;
  uint32_t id = 0;
  std::from_chars(name.data() + lead + kLead.size(), name.data() + name.size(), id);
  return id;
}

class V8HeapReader {
 public:
  explicit V8HeapReader(ByteSource& source) : source_(source), json_(source) {}

  HeapGraph read() {
    // V8 writes the header first, but a tool that sorts keys does not.
    if (!read_parts()) {
      if (!parts_.contains("snapshot"))
        source_.fail("it is JSON, but not a heap snapshot: it has no \"snapshot\"");
      if (!source_.rewind())
        source_.fail("its \"snapshot\" comes late, so it must be read from a file, not a pipe");
      read_parts();
    }
    for (const char* part : {"snapshot", "nodes", "edges", "strings"}) {
      if (!parts_.contains(part))
        source_.fail(fmt::format("it is JSON, but not a heap snapshot: it has no \"{}\"", part));
    }
    if (highest_text_.first >= graph_.texts.size()) {
      source_.fail(fmt::format("the row before byte {} names string {}, and there are {}",
                               highest_text_.second, highest_text_.first - 1, graph_.texts.size() - 1));
    }
    add_external_sizes();
    sort_out_edges();
    correct_v8_roots(graph_, header_.node_types);
    name_types();
    graph_.string_limit = kStringLimit;
    return std::move(graph_);
  }

 private:
  // Returns false if it had to skip a part for want of the header.
  bool read_parts() {
    if (source_.peek(3).starts_with("\xef\xbb\xbf")) source_.skip(3);
    bool has_skipped = false;
    json_.each('{', [&] {
      const std::string key = json_.read_key();
      const bool needs_header = key == "nodes" || key == "edges";
      const bool is_early = needs_header && !parts_.contains("snapshot");
      has_skipped = has_skipped || is_early;
      const bool is_known = needs_header || key == "snapshot" || key == "strings" ||
                            key == kExternalStringsKey || key == kPeakBytesKey || key == kLostScopesKey;
      if (is_early || !is_known || !parts_.insert(key).second) return json_.skip_value();
      if (key == "snapshot") read_header();
      if (key == "nodes") read_nodes();
      if (key == "edges") read_edges();
      if (key == "strings") read_strings();
      if (key == kExternalStringsKey)
        json_.each_row(2, [&](const uint64_t* row, uint64_t /*end*/) { external_sizes_[row[0]] = row[1]; });
      if (key == kLostScopesKey)
        json_.each_row(1,
                       [&](const uint64_t* row, uint64_t /*end*/) { graph_.has_lost_scope = row[0] != 0; });
      if (key == kPeakBytesKey)
        json_.each_row(1, [&](const uint64_t* row, uint64_t /*end*/) { graph_.peak_bytes = row[0]; });
    });
    return !has_skipped;
  }

  void read_header() {
    std::string text;
    json_.skip_value(&text);
    rapidjson::Document document;
    if (document.Parse<rapidjson::kParseIterativeFlag>(text.data(), text.size()).HasParseError())
      source_.fail("its header is not valid JSON");
    const auto names = [&](const char* path) {
      const rapidjson::Value* list = rapidjson::Pointer(path).Get(document);
      if (list == nullptr || !list->IsArray())
        source_.fail(fmt::format("its header has no list at {}", path));
      Names result;
      for (const rapidjson::Value& name : list->GetArray())
        result.emplace_back(name.IsString() ? name.GetString() : "");
      return result;
    };
    const auto count = [&](const char* path) {
      const rapidjson::Value* number = rapidjson::Pointer(path).Get(document);
      if (number == nullptr || !number->IsUint64())
        source_.fail(fmt::format("its header has no count at {}", path));
      return number->GetUint64();
    };
    header_.node_fields = names("/meta/node_fields");
    header_.edge_fields = names("/meta/edge_fields");
    header_.node_types =
        names(fmt::format("/meta/node_types/{}", field(header_.node_fields, "type")).c_str());
    header_.edge_types =
        names(fmt::format("/meta/edge_types/{}", field(header_.edge_fields, "type")).c_str());
    header_.node_count = count("/node_count");
    header_.edge_count = count("/edge_count");
    if (header_.node_count == 0) source_.fail("it has no nodes, not even a root");
  }

  size_t field(const Names& fields, std::string_view name) const {
    const auto found = std::find(fields.begin(), fields.end(), name);
    if (found == fields.end()) source_.fail(fmt::format("its header has no field \"{}\"", name));
    return found - fields.begin();
  }

  // Calls `add` with each row, of which there must be `count`.
  template <class Row, class Add>
  void read_rows(std::vector<Row>& rows, uint64_t count, size_t width, const char* things, Add add,
                 std::optional<size_t> signed_column = std::nullopt) {
    rows.reserve(source_.check_claim(count, 2 * width, things));
    json_.each_row(
        width,
        [&](const uint64_t* row, uint64_t end) {
          if (rows.size() == count)
            source_.fail_at(end,
                            fmt::format("it has more than the {} {} that its header gives", count, things));
          rows.push_back(add(row, end));
        },
        signed_column);
    if (rows.size() < count)
      source_.fail(fmt::format("it has {} {}, and its header gives {}", rows.size(), things, count));
  }

  uint32_t text_at(uint64_t index, uint64_t row_end) {
    if (index + 1 > highest_text_.first) highest_text_ = {index + 1, row_end};
    return index + 1;
  }

  void read_nodes() {
    const auto at = [&](const char* name) { return field(header_.node_fields, name); };
    const size_t type = at("type");
    const size_t name = at("name");
    const size_t id = at("id");
    const size_t size = at("self_size");
    const size_t edge_count = at("edge_count");
    uint64_t edges = 0;
    uint64_t bytes = 0;
    read_rows(graph_.nodes, header_.node_count, header_.node_fields.size(), "nodes",
              [&](const uint64_t* row, uint64_t end) {
                if (row[type] >= header_.node_types.size())
                  source_.fail_at(end, fmt::format("a node has the unknown type {}", row[type]));
                if ((edges += row[edge_count]) > header_.edge_count)
                  source_.fail_at(end,
                                  fmt::format("its nodes have more than the {} edges that its header gives",
                                              header_.edge_count));
                if ((bytes += row[size]) > HeapGraph::kMaxBytes)
                  source_.fail_at(end, "its nodes are larger than any memory");
                return HeapNode{row[size],
                                row[type],
                                static_cast<uint32_t>(row[id]),
                                text_at(row[name], end),
                                0,
                                static_cast<uint32_t>(edges)};
              });
    if (edges < header_.edge_count)
      source_.fail(
          fmt::format("its nodes have {} edges, and its header gives {}", edges, header_.edge_count));
  }

  // For now an edge's kind holds its rule.
  void read_edges() {
    const size_t type = field(header_.edge_fields, "type");
    const size_t label = field(header_.edge_fields, "name_or_index");
    const size_t target = field(header_.edge_fields, "to_node");
    const size_t node_width = header_.node_fields.size();
    std::vector<EdgeRule> rules(header_.edge_types.size());
    std::transform(header_.edge_types.begin(), header_.edge_types.end(), rules.begin(), rule_for);
    // Node 24 and 26 write an element's index from 2^31 up as a negative number.
    read_rows(
        graph_.edges, header_.edge_count, header_.edge_fields.size(), "edges",
        [&](const uint64_t* row, uint64_t end) {
          if (row[type] >= rules.size())
            source_.fail_at(end, fmt::format("an edge has the unknown type {}", row[type]));
          if (row[target] % node_width != 0 || row[target] / node_width >= header_.node_count)
            source_.fail_at(end,
                            fmt::format("an edge leads to {}, which is not the start of one of the {} nodes",
                                        row[target], header_.node_count));
          const EdgeRule rule = rules[row[type]];
          return HeapEdge{static_cast<NodeId>(row[target] / node_width),
                          rule == EdgeRule::indexed
                              ? static_cast<uint32_t>(std::min<uint64_t>(row[label], HeapEdge::kMaxLabel))
                              : text_at(row[label], end),
                          static_cast<EdgeKind>(rule)};
        },
        label);
  }

  void read_strings() {
    json_.each('[', [&] {
      json_.read_string(graph_.texts.bytes());
      if (graph_.texts.finish() > HeapEdge::kMaxLabel)
        source_.fail(fmt::format("it has over {} strings", HeapEdge::kMaxLabel));
    });
  }

  // An object is called after its constructor, and anything else after its kind.
  void name_types() {
    struct Kind {
      uint32_t type;
      bool is_class;
      bool is_string;
    };
    std::vector<Kind> kinds;
    for (const std::string& kind : header_.node_types)
      kinds.push_back({graph_.types.intern(valid_utf8('(' + kind + ')')),
                       kind == "object" || kind == "native", kind == "string"});
    std::vector<uint32_t> classes(graph_.texts.size(), kNoNode);
    for (HeapNode& node : graph_.nodes) {
      const Kind& kind = kinds[node.type];
      const uint32_t text = node.name;
      if (!kind.is_class || graph_.texts[text].empty()) {
        node.type = kind.type;
        node.is_string = kind.is_string ? 1 : 0;
        continue;
      }
      uint32_t& known = classes[text];
      if (known == kNoNode) {
        constexpr std::string_view kContext = "system / Context";  // Newer versions add its scope's id.
        const std::string_view name = graph_.texts[text];
        known = graph_.types.intern(valid_utf8(name.starts_with(kContext) ? kContext : name));
      }
      node.type = known;
      node.name = 0;
    }
  }

  // Newer versions of V8 count the characters of an external string themselves.
  void add_external_sizes() {
    if (external_sizes_.empty()) return;
    for (HeapNode& node : graph_.nodes) {
      const auto found = external_sizes_.find(node.id);
      if (found != external_sizes_.end() && node.size < found->second) node.size += found->second;
    }
  }

  HeapEdge sort_out_weak(HeapEdge edge) const {
    const std::string_view name = graph_.texts[edge.label];
    if (name == kTableValueLabel) return HeapEdge{edge.target, 0, EdgeKind::table_value};
    if (name == kFinalizerLabel) return HeapEdge{edge.target, 0, EdgeKind::finalizer};
    return HeapEdge{edge.target, edge.label, EdgeKind::weak};
  }

  HeapEdge sort_out_internal(HeapEdge edge, NodeId from) const {
    const std::string_view name = graph_.texts[edge.label];
    if (name == kEphemeronLabel) return HeapEdge{edge.target, 0, EdgeKind::ephemeron};
    uint32_t index = 0;
    const char* end = std::from_chars(name.data(), name.data() + name.size(), index).ptr;
    if (end == name.data()) return HeapEdge{edge.target, edge.label, EdgeKind::field};
    // A value has an edge from its key and one from its table.
    if (const auto table = weak_table_in(name))
      return HeapEdge{edge.target, 0,
                      *table == graph_.nodes[from].id ? EdgeKind::table_value : EdgeKind::ephemeron};
    if (end == name.data() + name.size())
      return HeapEdge{edge.target, std::min(index, HeapEdge::kMaxLabel), EdgeKind::element};
    return HeapEdge{edge.target, edge.label, EdgeKind::field};
  }

  void sort_out_edges() {
    graph_.labels = HeapLabels::v8;
    graph_.is_property.resize(graph_.edges.size());
    // Nearly all internal edges are plain fields, and their labels are few.
    std::vector<bool> is_field(graph_.texts.size());
    NodeId source = kRootNode;
    for (uint32_t index = 0; index < graph_.edges.size(); ++index) {
      HeapEdge& edge = graph_.edges[index];
      const auto rule = static_cast<EdgeRule>(edge.kind);
      if (rule == EdgeRule::property) {
        graph_.is_property[index] = true;
        edge.kind = EdgeKind::field;
      } else if (rule == EdgeRule::variable || (rule == EdgeRule::internal && is_field[edge.label])) {
        edge.kind = EdgeKind::field;
      } else if (rule == EdgeRule::indexed) {
        edge.kind = EdgeKind::element;
      } else if (rule == EdgeRule::internal) {
        edge = sort_out_internal(edge, source = graph_.source_of(index, source));
        if (edge.kind == EdgeKind::field) is_field[edge.label] = true;
      } else if (rule == EdgeRule::shortcut) {
        // The root's lead to the global objects. Any other repeats a longer path.
        edge = HeapEdge{edge.target, 0,
                        index < graph_.nodes[kRootNode].edges_end ? EdgeKind::element : EdgeKind::weak};
      } else {
        edge = sort_out_weak(edge);
      }
    }
  }

  ByteSource& source_;
  JsonScanner json_;
  Header header_;
  HeapGraph graph_;
  std::set<std::string> parts_;                            // Those that are read.
  std::unordered_map<uint64_t, uint32_t> external_sizes_;  // By id.
  std::pair<uint64_t, uint64_t> highest_text_;             // That a row names, and where.
};

}  // namespace

HeapGraph import_v8_heap(ByteSource& source) { return V8HeapReader(source).read(); }

}  // namespace jitscope::interop
