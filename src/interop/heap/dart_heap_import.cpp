// The Dart VM's heap snapshot: classes with their fields, and then objects with their references. Both count
// from 1, and a reference of 0 is one that was left out. Integers are LEB128.

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "analysis/model/text.h"
#include "interop/heap/binary_heap_reader.h"
#include "interop/input/heap_import.h"

namespace jitscope::interop {
namespace {

using namespace analysis;

constexpr size_t kStringLimit = 128;

enum class Data : uint64_t { none, null, boolean, integer, real, latin1, utf16, length, name };

struct Class {
  uint32_t type = 0;
  std::map<uint64_t, uint32_t> fields;  // Labels, by the index of the reference.
  std::vector<uint64_t> weak_fields;
  bool is_weak_array = false;
  bool is_ephemeron = false;  // Its weak fields are a key and a value.
  bool is_finalizer_entry = false;
  bool is_isolate = false;
};

struct FinalizerEntry {
  NodeId node = 0;
  NodeId target = kNoNode;
  NodeId token = kNoNode;  // What the finalizer will be given.
};

class DartHeapReader : BinaryHeapReader {
 public:
  explicit DartHeapReader(ByteSource& source) : BinaryHeapReader(source) {}

  HeapGraph read() {
    source_.skip(kDartHeapMagic.size());
    integer();  // Flags.
    text();
    for (int i = 0; i < 3; ++i) integer();  // Totals.
    classes_.emplace_back().type = graph_.types.intern("(unknown)");
    for (uint64_t left = count(6, "classes"); left > 0; --left) read_class();

    integer();  // A bound on the number of references.
    object_count_ = count(4, "objects");
    if (object_count_ == 0) source_.fail("it has no objects, not even a root");
    while (graph_.nodes.size() < object_count_) read_object();
    for (uint64_t left = count(3, "external sizes"); left > 0; --left) {
      const uint64_t object = reference();
      const uint64_t bytes = size();
      text();
      if (object != 0) graph_.nodes[object - 1].size += bytes;
    }
    read_finalizer_sizes();
    graph_.labels = HeapLabels::fields;
    HeapGraph graph = finish(kStringLimit);
    set_due_tokens_apart(graph);
    return graph;
  }

 private:
  uint64_t reference() {
    const uint64_t value = integer();
    if (value > object_count_)
      source_.fail(fmt::format("an edge leads to object {}, and there are {}", value, object_count_));
    return value;
  }

  void read_class() {
    integer();  // Flags.
    const std::string name = text();
    text();
    const std::string library = text();
    text();
    Class& type = classes_.emplace_back();
    type.type = graph_.types.intern(name.empty() ? "(unknown)" : valid_utf8(name));
    const bool is_builtin = library.empty() || library.starts_with("dart:");
    type.is_weak_array = is_builtin && name == "WeakArray";
    type.is_isolate = is_builtin && name == "Isolate";
    type.is_ephemeron = is_builtin && name == "_WeakProperty";
    type.is_finalizer_entry = is_builtin && name == "FinalizerEntry";
    const bool has_weak_fields =
        type.is_ephemeron || type.is_finalizer_entry || (is_builtin && name == "_WeakReference");
    for (uint64_t left = count(4, "fields"); left > 0; --left) {
      integer();  // Flags.
      const uint64_t index = integer();
      const std::string field = text();
      text();
      type.fields[index] = add_text(field);
      constexpr std::array<std::string_view, 5> kWeak = {"key_", "value_", "target_", "detach_",
                                                         "finalizer_"};
      if (has_weak_fields && std::find(kWeak.begin(), kWeak.end(), field) != kWeak.end())
        type.weak_fields.push_back(index);
    }
  }

  uint32_t read_string(size_t unit_size) {
    integer();  // Its whole length.
    const std::string bytes = text(unit_size);
    // Latin-1 is UTF-16 without the high bytes. Dart writes the low byte first.
    std::u16string units(bytes.size() / unit_size, 0);
    for (size_t i = 0; i < bytes.size(); ++i)
      units[i / unit_size] |= static_cast<char16_t>(static_cast<uint8_t>(bytes[i]) << (8 * (i % unit_size)));
    return add_text(utf16_to_utf8(units));
  }

  void read_data(HeapNode& node) {
    std::string ignored;
    switch (const uint64_t tag = integer(); static_cast<Data>(tag)) {
      case Data::none: break;
      case Data::null: null_ = graph_.nodes.size(); break;
      case Data::boolean:
      case Data::integer:
      case Data::length: integer(); break;
      case Data::real: source_.take(sizeof(double), ignored); break;
      case Data::latin1:
      case Data::utf16:
        node.name = read_string(static_cast<Data>(tag) == Data::utf16 ? 2 : 1);
        node.is_string = 1;
        break;
      case Data::name: node.name = add_text(text()); break;
      default: source_.fail(fmt::format("an object has data of the unknown kind {}", tag));
    }
  }

  void read_object() {
    const uint64_t class_id = integer();
    if (class_id >= classes_.size())
      source_.fail(fmt::format("an object has class {}, and there are {}", class_id, classes_.size() - 1));
    const Class& type = classes_[class_id];
    HeapNode node{.size = size(), .type = type.type, .id = static_cast<uint32_t>(graph_.nodes.size() + 1)};
    read_data(node);
    if (type.is_isolate) node.name = 0;  // It is a random number, so no path would match that of another run.
    std::vector<NodeId> weak_targets;
    if (type.is_finalizer_entry) finalizer_entries_.push_back({static_cast<NodeId>(graph_.nodes.size())});
    const uint64_t references = count(1, "references");
    for (uint64_t index = 0; index < references; ++index) {
      const uint64_t target = reference();
      if (target == 0) continue;
      const auto field = type.fields.find(index);
      HeapEdge edge{static_cast<NodeId>(target - 1),
                    static_cast<uint32_t>(std::min<uint64_t>(index, HeapEdge::kMaxLabel)), EdgeKind::element};
      if (field != type.fields.end()) edge = HeapEdge{edge.target, field->second, EdgeKind::field};
      if (type.is_finalizer_entry && field != type.fields.end()) {
        if (graph_.texts[field->second] == "value_") finalizer_entries_.back().target = edge.target;
        if (graph_.texts[field->second] == "token_") finalizer_entries_.back().token = edge.target;
      }
      if (type.is_weak_array ||
          std::find(type.weak_fields.begin(), type.weak_fields.end(), index) != type.weak_fields.end()) {
        edge = HeapEdge{edge.target, 0, EdgeKind::weak};
        if (type.is_ephemeron) weak_targets.push_back(edge.target);
      }
      graph_.edges.push_back(edge);
    }
    if (weak_targets.size() == 2)
      ephemerons_.push_back({weak_targets[0], weak_targets[1], static_cast<NodeId>(graph_.nodes.size())});
    node.edges_end = edge_count();
    graph_.nodes.push_back(node);
  }

  uint64_t word() {
    std::string bytes;
    uint64_t value = 0;
    source_.take(sizeof value, bytes);
    std::memcpy(&value, bytes.data(), sizeof value);
    return value;
  }

  // Our agent adds them after the objects' identity hashes. docs/format.md is the specification.
  void read_finalizer_sizes() {
    constexpr std::string_view kMagic = "jitscope";
    if (finalizer_entries_.empty()) return;
    for (uint64_t left = object_count_; left > 0 && !source_.peek().empty(); --left) integer();
    if (!source_.peek(kMagic.size()).starts_with(kMagic)) return;
    source_.skip(kMagic.size());
    if (word() != finalizer_entries_.size()) return;
    for (const FinalizerEntry& entry : finalizer_entries_) {
      const uint64_t bytes = checked_size(word());
      if (has_target(entry)) graph_.nodes[entry.target].size += bytes;
    }
  }

  bool has_target(const FinalizerEntry& entry) const {
    return entry.target != kNoNode && entry.target != null_;
  }

  // The token of a target that has died lasts only until the finalizer has run.
  void set_due_tokens_apart(HeapGraph& graph) const {
    if (finalizer_entries_.empty()) return;
    std::vector<bool> is_alive(graph.nodes.size());
    graph.spread(kRootNode, is_alive);
    for (const FinalizerEntry& entry : finalizer_entries_) {
      if (has_target(entry) && is_alive[entry.target]) continue;
      for (uint32_t index = graph.edges_start(entry.node); index < graph.nodes[entry.node].edges_end;
           ++index) {
        HeapEdge& edge = graph.edges[index];
        if (edge.target == entry.token && edge.retains())
          edge = HeapEdge{edge.target, 0, EdgeKind::finalizer};
      }
    }
  }

  std::vector<Class> classes_;
  std::vector<FinalizerEntry> finalizer_entries_;
  NodeId null_ = kNoNode;
  uint64_t object_count_ = 0;
};

}  // namespace

HeapGraph import_dart_heap(ByteSource& source) { return DartHeapReader(source).read(); }

}  // namespace jitscope::interop
