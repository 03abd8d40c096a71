// The text that gjs's System.dumpHeap and SpiderMonkey's js::DumpHeap write: the roots, the entries of weak
// maps, a line of `=`, and then each cell of each arena with its references.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>

#include "analysis/model/number_map.h"
#include "analysis/model/text.h"
#include "base/error.h"
#include "interop/input/heap_import.h"
#include "interop/io/text_lines.h"
#include "symbols/text_encoding.h"

namespace jitscope::interop {
namespace {

using namespace analysis;

constexpr std::string_view kRootsLine = "# Roots.";

// With the names that they have in our own snapshots. Any other cell is an object, or a string.
constexpr auto kEngineCells =
    std::to_array<std::pair<std::string_view, const char*>>({{"shape", "(js::Shape)"},
                                                             {"base_shape", "(js::BaseShape)"},
                                                             {"prop_map", "(js::PropMap)"},
                                                             {"getter_setter", "(js::GetterSetter)"},
                                                             {"object_group", "(js::ObjectGroup)"},
                                                             {"scope", "(js::Scope)"},
                                                             {"script", "(js::BaseScript)"},
                                                             {"lazyscript", "(js::BaseScript)"},
                                                             {"jitcode", "(js::jit::JitCode)"},
                                                             {"reg_exp_shared", "(js::RegExpShared)"},
                                                             {"symbol", "(JS::Symbol)"},
                                                             {"BigInt", "(JS::BigInt)"}});

std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find(' '));
  text.remove_prefix(std::min(word.size() + 1, text.size()));
  return word;
}

// The number after the first `key`, or 0.
uint64_t number_after(std::string_view text, std::string_view key, int base = 10) {
  uint64_t number = 0;
  if (const size_t at = text.find(key); at != std::string_view::npos)
    std::from_chars(text.data() + at + key.size(), text.data() + text.size(), number, base);
  return number;
}

// The engine writes ASCII, with JavaScript's escapes.
std::string unescaped(std::string_view text) {
  constexpr std::string_view kLetters = "bfnrtv";
  constexpr std::string_view kMeanings = "\b\f\n\r\t\v";
  if (text.find('\\') == std::string_view::npos) return valid_utf8(text);
  std::u16string units;
  for (size_t at = 0; at < text.size(); ++at) {
    uint16_t unit = static_cast<uint8_t>(text[at]);
    if (unit == '\\' && at + 1 < text.size()) {
      const size_t letter = kLetters.find(text[++at]);
      unit = static_cast<uint8_t>(letter != std::string_view::npos ? kMeanings[letter] : text[at]);
      const std::string_view digits = text.substr(at + 1, unit == 'x' ? 2 : unit == 'u' ? 4 : 0);
      at = std::from_chars(digits.data(), digits.data() + digits.size(), unit, 16).ptr - text.data() - 1;
    }
    units += static_cast<char16_t>(unit);
  }
  return utf16_to_utf8(units);
}

class GjsHeapReader {
 public:
  explicit GjsHeapReader(const std::string& name) : name_(name) { add_node({.type = synthetic_}); }

  void read_line(std::string_view line, size_t number) {
    line_ = number;
    if (line.starts_with("# arena ")) cell_size_ = number_after(line, " size=");
    if (trimmed(line).empty() || line.starts_with('#')) return;
    if (line.starts_with("WeakMapEntry ")) {
      entries_.push_back({number_after(line, " key=0x", 16), number_after(line, " value=0x", 16),
                          number_after(line, " map=0x", 16)});
    } else if (line.starts_with("=====") && first_cell_ == 0) {
      add_roots();
    } else if (first_cell_ == 0) {
      const uint64_t address = take_address(line);
      // The roots of one kind may each have a name or an index.
      roots_[line.starts_with("Atom ") ? "Atom" : unescaped(trimmed(line.substr(0, line.find('['))))]
          .push_back(address);
    } else if (line.starts_with("> ")) {
      read_edge(trimmed(line.substr(2)));
    } else {
      read_cell(line);
    }
  }

  HeapGraph finish() {
    if (first_cell_ == 0 || graph_.nodes.size() == first_cell_)
      fail("it ends before its first object, so it was cut");
    resolve_edges();
    name_instances();
    std::vector<Ephemeron> entries;
    for (const auto& [key, value, table] : entries_) {
      const Ephemeron entry{node_at(key), node_at(value), node_at(table != 0 ? table : key)};
      if (entry.key != kNoNode && entry.value != kNoNode && entry.table != kNoNode) entries.push_back(entry);
    }
    graph_.add_ephemerons(entries);
    if (!has_sizes_) {
      graph_.notes.emplace_back(
          "A dumpHeap file has only the sizes of the collector's cells. The contents of long strings, "
          "arrays, "
          "maps and buffers are not counted; `jitscope record --heap` counts them.");
    }
    return std::move(graph_);
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    throw Error(fmt::format("{}, line {}: {}", name_, line_, cause));
  }

  // It also takes the colour of the mark.
  uint64_t take_address(std::string_view& line) const {
    std::string_view word = take_word(line);
    if (word.starts_with("0x")) word.remove_prefix(2);
    uint64_t address = 0;
    const char* end = std::from_chars(word.data(), word.data() + word.size(), address, 16).ptr;
    if (address == 0 || end != word.data() + word.size() || take_word(line).size() != 1)
      fail("a line of a heap dump should start with an address and a colour, as in `0x7f10 B`");
    return address;
  }

  uint32_t label_of(std::string_view text) {
    const auto [entry, is_new] = labels_.try_emplace(text);
    if (is_new && !text.empty()) entry->second = graph_.texts.add(unescaped(text));
    return entry->second;
  }

  NodeId node_at(uint64_t address) const {
    const auto found = nodes_.find(address);
    return found != nodes_.end() ? found->second : kNoNode;
  }

  void add_node(HeapNode node) {
    node.id = graph_.nodes.size() + 1;
    node.edges_end = graph_.edges.size();
    graph_.nodes.push_back(node);
  }

  void add_edge(uint64_t address, uint64_t label, EdgeKind kind) {
    graph_.edges.push_back(
        HeapEdge{0, static_cast<uint32_t>(std::min<uint64_t>(label, HeapEdge::kMaxLabel)), kind});
    targets_.push_back(address);
    graph_.nodes.back().edges_end = graph_.edges.size();
  }

  // Each kind of root becomes a node below the first.
  void add_roots() {
    for (size_t i = 0; i < roots_.size(); ++i) add_edge(0, i, EdgeKind::element);
    for (const auto& [kind, addresses] : roots_) {
      graph_.edges[graph_.nodes.size() - 1].target = graph_.nodes.size();
      add_node({.type = synthetic_, .name = graph_.texts.add('(' + kind + ')')});
      for (size_t i = 0; i < addresses.size(); ++i) add_edge(addresses[i], i, EdgeKind::element);
    }
    first_cell_ = graph_.nodes.size();
  }

  void read_cell(std::string_view line) {
    constexpr std::string_view kSize = " SIZE:: ";  // Firefox adds it to every line.
    constexpr uint64_t kLargest = uint64_t{1} << 33;
    const uint64_t address = take_address(line);
    if (!nodes_.try_emplace(address, graph_.nodes.size()).second)
      fail(fmt::format("two objects have the address {:#x}", address));
    const size_t size_at = line.rfind(kSize);
    if (graph_.nodes.size() == first_cell_) has_sizes_ = size_at != std::string_view::npos;
    uint64_t size = cell_size_;
    if (has_sizes_ && size_at != std::string_view::npos) {
      size = number_after(line.substr(size_at), kSize);
      line = line.substr(0, size_at);
    }
    if (size == 0 || size > kLargest)
      fail("an object has no valid size; a line `# arena ... size=` above it gives one");
    HeapNode node{.size = size};

    std::string_view rest = line;
    const std::string_view word = take_word(rest);
    const auto* engine =
        std::ranges::find(kEngineCells, word, &std::pair<std::string_view, const char*>::first);
    if (word == "string" || word == "substring") {
      node.type = graph_.types.intern("(string)");
      const size_t start = rest.find("> ");
      node.is_string = !rest.starts_with("<rope") && rest.find("(truncated)>") >= start;
      if (start != std::string_view::npos) node.name = graph_.texts.add(unescaped(rest.substr(start + 2)));
    } else if (engine != kEngineCells.end()) {
      node.type = graph_.types.intern(engine->second);
    } else if (word == "Function") {
      node.type = function_;
      node.name = label_of(trimmed(rest));
    } else {
      // The name of a class may have spaces. Older engines put the address of its private data after it.
      node.type = graph_.types.intern(
          unescaped(trimmed(line.substr(0, std::min(line.find(" <"), line.find(" 0x"))))));
    }
    add_node(node);
  }

  void read_edge(std::string_view line) {
    constexpr std::string_view kElement = "objectElements[";
    if (graph_.nodes.size() == first_cell_) fail("a reference comes before any object");
    const uint64_t address = take_address(line);
    if (line.starts_with(kElement)) return add_edge(address, number_after(line, kElement), EdgeKind::element);
    if (line == "WeakRefObject::target" || line.starts_with("WeakMap entry "))
      return add_edge(address, 0, EdgeKind::weak);
    add_edge(address, label_of(line), EdgeKind::field);
  }

  // The dump leaves out the strings and symbols that all runtimes of a process share. It has no mark at its
  // end, but the shapes of a zone come after its objects, and every object starts with a reference to one.
  void resolve_edges() {
    const uint32_t shape = label_of("shape");
    size_t kept = graph_.nodes[kRootNode].edges_end;
    size_t next = kept;
    for (HeapNode& node : std::span(graph_.nodes).subspan(1)) {
      for (const size_t first = next; next < node.edges_end; ++next) {
        HeapEdge edge = graph_.edges[next];
        edge.target = node_at(targets_[next]);
        if (edge.target != kNoNode) {
          graph_.edges[kept++] = edge;
        } else if (next == first && edge.kind == EdgeKind::field && edge.label == shape) {
          fail(fmt::format("it ends without the object {:#x}, so it was cut", targets_[next]));
        }
      }
      node.edges_end = kept;
    }
    graph_.edges.resize(kept);
  }

  // The dump calls every instance of a class `Object`. The name is that of its prototype's constructor.
  void name_instances() {
    const auto follow = [&](NodeId node, uint32_t label) {
      for (const HeapEdge edge : node != kNoNode ? graph_.edges_of(node) : std::span<const HeapEdge>()) {
        if (edge.kind == EdgeKind::field && edge.label == label) return edge.target;
      }
      return kNoNode;
    };
    const uint32_t shape = label_of("shape");
    const uint32_t base = label_of("base");
    const uint32_t prototype = label_of("baseshape_proto");
    const uint32_t constructor = label_of("constructor");
    NumberMap<uint32_t> types;  // By shape.
    for (NodeId id = first_cell_; id < graph_.nodes.size(); ++id) {
      HeapNode& node = graph_.nodes[id];
      const std::string& own = graph_.types[node.type];
      if ((own != "Object" && !own.starts_with("GObject_")) || follow(id, constructor) != kNoNode) continue;
      const NodeId its_shape = follow(id, shape);
      if (its_shape == kNoNode) continue;
      if (!types.contains(its_shape)) {
        const NodeId maker = follow(follow(follow(its_shape, base), prototype), constructor);
        const bool is_named =
            maker != kNoNode && graph_.nodes[maker].type == function_ && graph_.nodes[maker].name != 0;
        types[its_shape] =
            is_named ? graph_.types.intern(std::string(graph_.texts[graph_.nodes[maker].name])) : node.type;
      }
      node.type = types[its_shape];
    }
  }

  const std::string& name_;
  size_t line_ = 0;
  HeapGraph graph_;
  uint32_t synthetic_ = graph_.types.intern("(synthetic)");
  uint32_t function_ = graph_.types.intern("Function");
  std::map<std::string, std::vector<uint64_t>> roots_;  // By kind.
  std::vector<std::array<uint64_t, 3>> entries_;        // The addresses of an Ephemeron.
  NodeId first_cell_ = 0;                               // 0 while the roots are being read.
  uint64_t cell_size_ = 0;
  bool has_sizes_ = false;
  NumberMap<NodeId> nodes_;        // By address.
  std::vector<uint64_t> targets_;  // By edge.
  std::unordered_map<std::string_view, uint32_t> labels_;
};

}  // namespace

bool is_gjs_heap(std::string_view head) {
  head.remove_prefix(std::min(head.find_first_not_of("\xef\xbb\xbf \t\r\n"), head.size()));
  return head.starts_with(kRootsLine);
}

HeapGraph import_gjs_heap(ByteSource& source) {
  const std::string text = symbols::decode_text(source.take_rest(), source.name());
  const bool is_whole = text.ends_with('\n') || text.ends_with('\r');
  // System.dumpHeap appends to its file.
  std::optional<GjsHeapReader> reader(source.name());
  size_t dumps = 0;
  for_each_raw_line(text, [&](std::string_view line, size_t number) {
    if (line.starts_with(kRootsLine) && dumps++ > 0) reader.emplace(source.name());
    try {
      reader->read_line(line, number);
    } catch (const Error&) {
      if (line.data() + line.size() != text.data() + text.size()) throw;
      throw Error(source.name() + " ends in the middle of a line, so it was cut");
    }
  });
  HeapGraph graph = reader->finish();
  if (!is_whole) graph.notes.emplace_back("The last line of the file has no end, so it may have been cut.");
  if (dumps > 1) graph.notes.push_back(fmt::format("The file has {} dumps, and this is the last.", dumps));
  return graph;
}

}  // namespace jitscope::interop
