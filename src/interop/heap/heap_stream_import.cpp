// The snapshot that the C API writes.

#include <algorithm>

#include "analysis/model/text.h"
#include "format/heap_stream.h"
#include "interop/heap/keyed_heap_reader.h"
#include "interop/input/heap_import.h"

namespace jitscope::interop {
namespace {

using namespace analysis;
using format::HeapItem;

class HeapStreamReader : KeyedHeapReader {
 public:
  explicit HeapStreamReader(ByteSource& source) : KeyedHeapReader(source) {}

  HeapGraph read() {
    source_.skip(format::kHeapStreamMagic.size());
    while (read_item()) {
    }
    return finish_keyed(format::kHeapStringLimit);
  }

 private:
  struct Text {
    uint32_t label;
    uint32_t type = kNoNode;
  };

  bool read_item() {
    switch (const uint64_t tag = integer(); static_cast<HeapItem>(std::min<uint64_t>(tag, UINT32_MAX))) {
      case HeapItem::end: return false;
      case HeapItem::text: texts_.push_back({add_text(text())}); break;
      case HeapItem::object: read_node(false); break;
      case HeapItem::string: read_node(true); break;
      case HeapItem::edge:
        if (graph_.nodes.size() == 1) source_.fail("an edge comes before any object");
        graph_.edges.push_back(read_edge());
        graph_.nodes.back().edges_end = edge_count();
        break;
      case HeapItem::root: {
        const uint32_t kind = text_at(integer()).label;
        roots_[kind].push_back(read_edge());
        break;
      }
      case HeapItem::ephemeron: read_ephemeron(); break;
      default: source_.fail(fmt::format("it has an item of the unknown kind {}", tag));
    }
    return true;
  }

  uint64_t read_key() { return last_key_ + unzigzag(integer()); }

  Text& text_at(uint64_t number) {
    if (number >= texts_.size())
      source_.fail(fmt::format("it names text {}, and has had {}", number, texts_.size()));
    return texts_[number];
  }

  void read_node(bool is_string) {
    last_key_ = read_key();
    const uint64_t bytes = size();
    Text& type = text_at(integer());
    if (type.type == kNoNode)
      type.type = graph_.types.intern(type.label != 0 ? valid_utf8(graph_.texts[type.label]) : "(unknown)");
    add_object(last_key_,
               {.size = bytes, .type = type.type, .name = add_text(text()), .is_string = is_string});
  }

  HeapEdge read_edge() {
    const uint32_t target = number_of(read_key());
    const uint64_t label = integer();
    if ((label & 1) != 0) return HeapEdge{target, 0, EdgeKind::weak};
    const bool is_element = (label & 2) != 0;
    return HeapEdge{target,
                    is_element ? static_cast<uint32_t>(std::min<uint64_t>(label >> 2, HeapEdge::kMaxLabel))
                               : text_at(label >> 2).label,
                    is_element ? EdgeKind::element : EdgeKind::field};
  }

  // The last object is the table if its last reference is a weak one to the value.
  void read_ephemeron() {
    const uint32_t key = number_of(read_key());
    const uint32_t value = number_of(read_key());
    const std::span<const HeapEdge> edges = graph_.edges_of(graph_.nodes.size() - 1);
    const bool is_table =
        !edges.empty() && edges.back().kind == EdgeKind::weak && edges.back().target == value;
    ephemerons_.push_back({key, value, is_table ? number_of(last_key_) : key});
  }

  std::vector<Text> texts_;
  uint64_t last_key_ = 0;
};

}  // namespace

HeapGraph import_heap_stream(ByteSource& source) { return HeapStreamReader(source).read(); }

}  // namespace jitscope::interop
