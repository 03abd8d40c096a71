#include "spidermonkey/heap_walk.h"

#include <js/Proxy.h>
#include <js/Realm.h>
#include <js/UbiNode.h>
#include <jsapi.h>
#include <jsfriendapi.h>

#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "common/flat_string.h"
#include "spidermonkey/object_type.h"

namespace jitscope::spidermonkey {
namespace {

using JS::ubi::Node;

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

class Walker final : js::WeakMapTracer {
 public:
  Walker(JSContext* engine, runtimes::Snapshot& snapshot)
      : WeakMapTracer(JS_GetRuntime(engine)), engine_(engine), snapshot_(snapshot) {}

  void add_root(const char* kind, const Node& node, std::string_view name) {
    snapshot_.root(kind, node.identifier(), name);
    reach(node);
  }

  void walk() {
    while (!pending_.empty() && snapshot_) {
      const Node node = pending_.back();
      pending_.pop_back();
      describe(node);
    }
    js::TraceWeakMaps(this);
  }

 private:
  void trace(JSObject* /*map*/, JS::GCCellPtr key, JS::GCCellPtr value) override {
    // A node's identifier is the address of its cell.
    const auto key_id = reinterpret_cast<uint64_t>(key.asCell());
    const auto value_id = reinterpret_cast<uint64_t>(value.asCell());
    if (seen_.contains(key_id) && seen_.contains(value_id)) snapshot_.ephemeron(key_id, value_id);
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
    if (prototype == nullptr || is_prototype) return JS::GetClass(object)->name;
    const auto [entry, is_new] = constructors_.try_emplace(prototype);
    if (is_new && size_of(Node(prototype)) < kMaxNamedSize)
      entry->second = constructor_among(edges_of(Node(prototype), true));
    return entry->second.empty() ? JS::GetClass(object)->name : entry->second;
  }

  void describe(const Node& node) {
    const uint64_t size = size_of(node);
    const std::string_view class_name = node.is<JSObject>() ? JS::GetClass(node.as<JSObject>())->name : "";
    const bool is_weak_map = class_name == "WeakMap" || class_name == "WeakSet";
    const std::vector<Edge> edges = edges_of(node, size < kMaxNamedSize || is_weak_map);
    if (node.is<JSObject>()) {
      snapshot_.node(node.identifier(), size, type_of(node.as<JSObject>(), edges),
                     function_name(node.as<JSObject>()));
    } else if (node.is<JSString>()) {
      const bool is_whole = JS_StringIsLinear(node.as<JSString>());
      snapshot_.node(node.identifier(), size, "(string)",
                     is_whole ? start_of(node.as<JSString>(), kMaxCharacters) : "", is_whole);
    } else {
      snapshot_.node(node.identifier(), size, '(' + runtimes::to_utf8({.utf16 = node.typeName()}) + ')');
    }
    for (size_t index = 0; index < edges.size(); ++index) {
      const auto& [target, name] = edges[index];
      constexpr std::string_view kElement = "objectElements[";
      const bool is_element = name.starts_with(kElement);
      const bool is_weak = (is_weak_map && name.starts_with("WeakMap entry")) ||
                           (class_name == "WeakRef" && name.ends_with("target"));
      snapshot_.edge(target.identifier(), is_element ? "" : field_name(name),
                     is_element ? std::strtoull(&name[kElement.size()], nullptr, 10) : index, is_weak);
      reach(target);
    }
  }

  JSContext* engine_;
  runtimes::Snapshot& snapshot_;
  std::unordered_set<uint64_t> seen_;
  std::vector<Node> pending_;
  std::unordered_map<JSObject*, std::string> constructors_;  // By prototype.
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
  for (const JS::ubi::Edge& edge : roots.edges)
    walker.add_root("engine", edge.referent, edge.name ? runtimes::to_utf8({.utf16 = edge.name.get()}) : "");
  walker.walk();
}

}  // namespace jitscope::spidermonkey
