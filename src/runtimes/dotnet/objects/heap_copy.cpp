#include "dotnet/objects/heap_copy.h"

#include <numeric>
#include <span>

#include "cil/names.h"
#include "common/flat_string.h"
#include "dotnet/clr/info.h"
#include "dotnet/metadata/classes.h"

namespace jitscope::dotnet {
namespace {

std::string text_of(ObjectId string) {
  constexpr uint32_t kMaxLength = 1024;
  uint32_t length_offset = 0;
  uint32_t units_offset = 0;
  if (!kGetStringLayout(info, &length_offset, &units_offset)) return {};
  const uint32_t length = *reinterpret_cast<const uint32_t*>(string + length_offset);
  return runtimes::to_utf8(
      {.utf16 = {reinterpret_cast<const char16_t*>(string + units_offset), std::min(length, kMaxLength)}});
}

// For an object that is no array, these are its bytes.
Elements elements_of(ObjectId object, uint64_t size, uint32_t rank) {
  constexpr uint64_t kHeaderSize = 8;  // It lies before the object's address.
  std::array<uint32_t, 32> lengths;
  std::array<int32_t, 32> lower_bounds;
  uint64_t first = 0;
  if (rank == 0 || !kGetArray(info, object, rank, lengths.data(), lower_bounds.data(), &first))
    return {object, 1, 0};
  const uint64_t count =
      std::accumulate(lengths.begin(), lengths.begin() + rank, uint64_t{1}, std::multiplies());
  return {first, count != 0 ? (object + size - kHeaderSize - first) / count : 1, count};
}

}  // namespace

// The runtime's events have the references too, but not where in the object they are.
void HeapCopy::add_references(ObjectId object, uint64_t count, Elements elements) {
  struct Visit {
    std::deque<Edge>::iterator next;
    std::deque<Edge>::iterator end;
    Elements elements;
  };
  const auto on_reference = [](ObjectId /*object*/, const ObjectId* slot, void* context) -> Bool {
    auto& [next, end, layout] = *static_cast<Visit*>(context);
    if (next != end) *next++ = {*slot, (reinterpret_cast<uint64_t>(slot) - layout.first) / layout.size};
    return 1;
  };
  edges_.resize(edges_.size() + count);  // No exception may pass through the runtime.
  Visit visit{edges_.end() - count, edges_.end(), elements};
  kVisitReferences(info, object, on_reference, &visit);
  edges_.erase(visit.next, visit.end);
}

const HeapCopy::Layout& HeapCopy::layout_of(ObjectId object) {
  const ClassId type = *reinterpret_cast<const ClassId*>(object);
  const auto [entry, is_new] = layouts_.try_emplace(type);
  if (is_new) entry->second = {class_name(type), fields_of(type), rank_of(type)};
  return entry->second;
}

ObjectId HeapCopy::follow(ObjectId object, std::string_view field) {
  if (object == 0) return 0;
  for (const auto& [offset, name] : layout_of(object).fields) {
    if (name == field) return *reinterpret_cast<const ObjectId*>(object + offset);
  }
  return 0;
}

// A table's earlier arrays may have the same handles. A word that is no handle will match no entry.
void HeapCopy::add_handles(ObjectId table) {
  const ObjectId entries = follow(follow(table, "_container"), "_entries");
  uint64_t size = 0;
  if (entries == 0 || !kGetObjectSize(info, entries, &size)) return;
  const Elements elements = elements_of(entries, size, 1);
  for (const uint64_t word : std::span(reinterpret_cast<const uint64_t*>(elements.first),
                                       elements.count * elements.size / sizeof(uint64_t)))
    edges_.push_back({word, kHandle});
}

void HeapCopy::add_object(cil::ByteReader& fields) {
  const ObjectId address = fields.fixed(8);
  const uint64_t size = fields.fixed(8);
  fields.take(8);  // The class.
  const uint64_t edge_count = fields.fixed(8);
  const Layout& layout = layout_of(address);
  if (layout.name == kStringClass) texts_.push_back(text_of(address));
  const size_t first_edge = edges_.size();
  if (edge_count != 0) add_references(address, edge_count, elements_of(address, size, layout.rank));
  if (layout.name.starts_with("System.Runtime.CompilerServices.ConditionalWeakTable<")) add_handles(address);
  objects_.push_back({address, size, &layout, edges_.size() - first_edge});
}

void HeapCopy::add_root(cil::ByteReader& fields) {
  constexpr std::array kKinds = {"stack", "finalizer queue", "handle", "runtime"};
  constexpr uint64_t kIsWeak = 0x2;
  const ObjectId object = fields.fixed(8);
  const size_t kind = std::min<size_t>(fields.byte(), kKinds.size() - 1);
  const uint64_t flags = fields.fixed(4);
  fields.take(8);  // Where the root is.
  if (object != 0 && (flags & kIsWeak) == 0) roots_.push_back({kKinds[kind], object});
}

void HeapCopy::read(Event& event) {
  cil::ByteReader& fields = event.fields;
  // Each list starts with a number, its length and the runtime's instance. That of statics has a longer
  // start.
  fields.take(event.id == EventId::static_roots ? 14 : 10);
  while (!fields.done()) {
    switch (event.id) {
      case EventId::objects: add_object(fields); break;
      case EventId::roots: add_root(fields); break;
      case EventId::ephemerons: {
        const ObjectId key = fields.fixed(8);
        const ObjectId value = fields.fixed(8);
        ephemerons_[fields.fixed(8)] = {key, value};
        break;
      }
      case EventId::static_roots: {
        fields.take(8);  // Where the root is.
        const ObjectId object = fields.fixed(8);
        fields.take(12);  // The object's class, and flags.
        roots_.push_back({"static", object, cil::field_as_written(event.text())});
        break;
      }
      default: return;
    }
  }
}

void HeapCopy::write(runtimes::Snapshot& snapshot) {
  for (const Root& root : roots_) snapshot.root(root.kind, root.object, root.field);
  auto edge = edges_.begin();
  auto text = texts_.begin();
  for (const Object& object : objects_) {
    const Layout& layout = *object.layout;
    const bool is_string = layout.name == kStringClass;
    snapshot.node(object.address, (object.size + 7) / 8 * 8, layout.name, is_string ? *text++ : "",
                  is_string);
    for (const auto end = edge + object.edge_count; edge != end; ++edge) {
      if (edge->place == kHandle) {
        const auto entry = ephemerons_.find(edge->to);
        if (entry == ephemerons_.end()) continue;
        snapshot.edge(entry->second.value, "(entry)", 0, true);
        snapshot.ephemeron(entry->second.key, entry->second.value);
        entry->second.has_table = true;
        continue;
      }
      // An object of a class that can be unloaded also keeps the class's loader alive.
      const bool is_loader = edge->place >= object.size;
      snapshot.edge(edge->to, is_loader ? "(loader)" : cil::field_at(layout.fields, edge->place),
                    edge->place);
    }
  }
  for (const auto& [handle, entry] : ephemerons_) {
    if (!entry.has_table) snapshot.ephemeron(entry.key, entry.value);
  }
}

}  // namespace jitscope::dotnet
