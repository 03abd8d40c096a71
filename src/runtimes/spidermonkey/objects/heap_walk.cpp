#include "spidermonkey/objects/heap_walk.h"

#include <js/ArrayBuffer.h>
#include <js/Proxy.h>
#include <js/Realm.h>
#include <js/UbiNode.h>
#include <js/experimental/TypedData.h>
#include <jsapi.h>
#include <jsfriendapi.h>

#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "common/flat_string.h"
#include "spidermonkey/objects/object_type.h"
#include "spidermonkey/trace/cell_list.h"
#include "spidermonkey/trace/zones.h"

namespace jitscope::spidermonkey {
namespace {

using JS::ubi::Node;
using Pairs = std::vector<std::pair<uint64_t, uint64_t>>;  // Of identifiers.

constexpr size_t kMaxCharacters = 1024;

// The engine searches an object's properties for the name of each slot, so a large one would take quadratic
// time.
constexpr uint64_t kMaxNamedSize = 16 << 10;

struct Edge {
  Node target;
  std::string name;
};

// The engine's names for reserved slots are those of another class's, or none.
std::string_view field_name(std::string_view name) {
  return name.starts_with("CLASS_OBJECT(") || name.starts_with("**UNKNOWN SLOT") ? "(internal slot)" : name;
}

std::string_view class_of(const Node& node) {
  return node.is<JSObject>() ? JS::GetClass(node.as<JSObject>())->name : "";
}

// The engine does not count a buffer's contents if the host has lent them, as gjs does those of a GLib.Bytes.
uint64_t size_with_contents(const Node& node) {
  const uint64_t size = size_of(node);
  const bool is_buffer = node.is<JSObject>() && !js::IsProxy(node.as<JSObject>()) &&
                         JS::IsArrayBufferObject(node.as<JSObject>());
  const uint64_t contents = is_buffer ? JS::GetArrayBufferByteLength(node.as<JSObject>()) : 0;
  return size < contents ? size + contents : size;
}

// malloc sometimes adds to a block, and copies of a string are found only if they have one size. So this
// counts a string's block as its characters, unless it has room for many more.
uint64_t size_of_linear(JSString* string) {
  constexpr uint64_t kMostSlack = 64;
  const uint64_t cell = Node(string).size([](const void* /*block*/) { return size_t{0}; });
  const uint64_t block = size_of(Node(string)) - cell;
  const uint64_t characters = JS_GetStringLength(string) * (JS::StringHasLatin1Chars(string) ? 1 : 2);
  return cell + (block >= characters && block <= characters + kMostSlack ? characters : block);
}

class Walker final : js::WeakMapTracer {
 public:
  Walker(JSContext* engine, runtimes::Snapshot& snapshot)
      : WeakMapTracer(JS_GetRuntime(engine)), engine_(engine), snapshot_(snapshot) {}

  void add_root(const char* kind, const Node& node, std::string_view name) {
    snapshot_.root(kind, node.identifier(), name);
    reach(node);
  }

  void walk() {
    js::TraceWeakMaps(this);
    while (!pending_.empty() && snapshot_) {
      const Node node = pending_.back();
      pending_.pop_back();
      describe(node);
    }
    for (const auto& [key, value] : entries_[nullptr]) {
      if (seen_.contains(key) && seen_.contains(value)) snapshot_.ephemeron(key, value);
    }
    for (const auto& [queue, record] : records_) {
      const auto registry = registries_.find(queue);
      if (registry != registries_.end() && !cleared_.contains(record))
        snapshot_.ephemeron(registry->second, record);
    }
  }

 private:
  // The engine's own weak maps have no object.
  void trace(JSObject* map, JS::GCCellPtr key, JS::GCCellPtr value) override {
    // A node's identifier is the address of its cell.
    entries_[map].emplace_back(reinterpret_cast<uint64_t>(key.asCell()),
                               reinterpret_cast<uint64_t>(value.asCell()));
  }

  void reach(const Node& node) {
    if (seen_.insert(node.identifier()).second) pending_.push_back(node);
  }

  std::vector<Edge> edges_of(const Node& node, bool with_names) {
    std::vector<Edge> edges;
    const auto range = node.edges(engine_, with_names);
    if (!range) throw std::bad_alloc();
    for (; !range->empty(); range->popFront()) {
      const JS::ubi::Edge& edge = range->front();
      if (is_buffer(edge.referent)) continue;  // Its owner's size includes it.
      edges.push_back({edge.referent, edge.name ? runtimes::to_utf8({.utf16 = edge.name.get()}) : ""});
    }
    return edges;
  }

  static std::string constructor_among(const std::vector<Edge>& edges) {
    for (const Edge& edge : edges) {
      if (edge.name == "constructor" && edge.target.is<JSObject>())
        return function_name(edge.target.as<JSObject>());
    }
    return {};
  }

  // Nothing here may collect, so even a prototype's `constructor` is found among its edges.
  std::string type_of(JSObject* object, const std::vector<Edge>& edges) {
    JSObject* prototype = js::IsProxy(object) ? nullptr : js::GetStaticPrototype(object);
    const bool is_prototype = !constructor_among(edges).empty();
    if (prototype == nullptr || is_prototype || JS_IsGlobalObject(object)) return JS::GetClass(object)->name;
    const auto [entry, is_new] = constructors_.try_emplace(prototype);
    if (is_new && size_of(Node(prototype)) < kMaxNamedSize)
      entry->second = constructor_among(edges_of(Node(prototype), true));
    return entry->second.empty() ? JS::GetClass(object)->name : entry->second;
  }

  void describe(const Node& node) {
    const uint64_t size = size_with_contents(node);
    const std::string_view class_name = class_of(node);
    const bool is_weak_map = class_name == "WeakMap" || class_name == "WeakSet";
    const std::vector<Edge> edges = edges_of(node, size < kMaxNamedSize || is_weak_map);
    if (node.is<JSObject>()) {
      snapshot_.node(node.identifier(), size, type_of(node.as<JSObject>(), edges),
                     function_name(node.as<JSObject>()));
    } else if (node.is<JSString>()) {
      const bool is_whole = JS_StringIsLinear(node.as<JSString>());
      snapshot_.node(node.identifier(), is_whole ? size_of_linear(node.as<JSString>()) : size, "(string)",
                     is_whole ? start_of(node.as<JSString>(), kMaxCharacters) : "", is_whole);
    } else {
      snapshot_.node(node.identifier(), size, '(' + runtimes::to_utf8({.utf16 = node.typeName()}) + ')');
    }
    for (size_t index = 0; index < edges.size(); ++index) {
      const auto& [target, name] = edges[index];
      constexpr std::string_view kElement = "objectElements[";
      const bool is_element = name.starts_with(kElement);
      const bool is_weak_target = class_name == "WeakRef" && name.ends_with("target");
      const bool is_weak = note_finalization(node, class_name, target) || is_weak_target ||
                           (is_weak_map && name.starts_with("WeakMap entry"));
      snapshot_.edge(target.identifier(), is_element ? "" : field_name(name),
                     is_element ? std::strtoull(&name[kElement.size()], nullptr, 10) : index, is_weak);
      reach(target);
    }
    if (!is_weak_map) return;
    for (const auto& [key, value] : entries_[node.as<JSObject>()]) {
      snapshot_.edge(value, "", 0, true);  // That makes this its table.
      snapshot_.ephemeron(key, value);
    }
  }

  // The global object points to every entry of a FinalizationRegistry, but an entry dies with its registry.
  // The two share a queue, which gets the entry once its target has died. Returns whether the edge is weak.
  bool note_finalization(const Node& from, std::string_view class_name, const Node& to) {
    const std::string_view target_class = class_of(to);
    if (target_class == "FinalizationQueue") {
      if (class_name == "FinalizationRegistry") registries_[to.identifier()] = from.identifier();
      if (class_name == "FinalizationRecord") records_.emplace_back(to.identifier(), from.identifier());
    }
    if (target_class != "FinalizationRecord") return false;
    if (class_name == "FinalizationQueue") {
      cleared_.insert(to.identifier());
      snapshot_.root("finalizer queue", to.identifier());
    }
    return true;
  }

  JSContext* engine_;
  runtimes::Snapshot& snapshot_;
  std::unordered_set<uint64_t> seen_;
  std::vector<Node> pending_;
  std::unordered_map<JSObject*, std::string> constructors_;  // By prototype.
  std::unordered_map<JSObject*, Pairs> entries_;             // Keys and values, by weak map.
  std::unordered_map<uint64_t, uint64_t> registries_;        // By queue.
  Pairs records_;                                            // Each after its queue.
  std::unordered_set<uint64_t> cleared_;                     // Records.
};

}  // namespace

void walk_heap(JSContext* engine, runtimes::Snapshot& snapshot) {
  JS::ubi::RootList roots(engine, true);
  const auto [has_roots, no_collection] = roots.init();
  if (!has_roots) return snapshot.fail("out of memory");
  // A host that is shutting down has let go of its globals.
  std::vector<JSObject*> globals;
  JS::IterateRealms(
      engine, &globals,
      [](JSContext* /*engine*/, void* list, JS::Realm* realm, const JS::AutoRequireNoGC& /*scope*/) {
        if (JSObject* global = JS::GetRealmGlobalOrNull(realm))
          static_cast<std::vector<JSObject*>*>(list)->push_back(global);
      });
  Walker walker(engine, snapshot);
  for (JSObject* global : globals) walker.add_root("globals", Node(global), "");
  CellList kept(engine);
  for_each_zone(engine, [&](JS::Zone* zone) { trace_kept_objects(zone, &kept); });
  for (const JS::GCCellPtr cell : kept.cells())
    walker.add_root("targets of WeakRefs", Node(&cell.as<JSObject>()), "");
  for (const JS::ubi::Edge& edge : roots.edges)
    walker.add_root("engine", edge.referent, edge.name ? runtimes::to_utf8({.utf16 = edge.name.get()}) : "");
  walker.walk();
}

}  // namespace jitscope::spidermonkey
