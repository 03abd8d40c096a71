#pragma once

#include <deque>
#include <map>
#include <string>
#include <unordered_map>

#include "common/snapshot.h"
#include "dotnet/clr/event_pipe.h"

namespace jitscope::dotnet {

// Of an array.
struct Elements {
  uint64_t first;  // Its address.
  uint64_t size;   // Of each.
  uint64_t count;
};

// The runtime walks its heap while the program is stopped, on a thread of its choice. So the events fill a
// copy, which is written once the program runs again.
class HeapCopy {
 public:
  void read(Event& event);
  void write(runtimes::Snapshot& snapshot);

 private:
  static constexpr uint64_t kHandle =
      UINT64_MAX;  // The edge is from a weak table, to the handle of an entry.

  struct Layout {
    std::string name;
    std::map<uint64_t, std::string> fields;
    uint32_t rank = 0;
  };
  struct Object {
    ObjectId address;
    uint64_t size;
    const Layout* layout;
    uint64_t edge_count;
  };
  struct Edge {
    ObjectId to;
    uint64_t place;  // An offset, in an array an index, or kHandle.
  };
  struct Ephemeron {
    ObjectId key;
    ObjectId value;
    bool has_table = false;
  };
  struct Root {
    const char* kind;
    ObjectId object;
    std::string field;
  };

  const Layout& layout_of(ObjectId object);
  ObjectId follow(ObjectId object, std::string_view field);
  void add_object(cil::ByteReader& fields);
  void add_references(ObjectId object, uint64_t count, Elements elements);
  void add_handles(ObjectId table);
  void add_root(cil::ByteReader& fields);

  std::unordered_map<ClassId, Layout> layouts_;
  std::deque<Object> objects_;
  std::deque<Edge> edges_;
  std::deque<std::string> texts_;  // Of the strings among the objects.
  std::deque<Root> roots_;
  std::unordered_map<uint64_t, Ephemeron> ephemerons_;  // By handle.
};

}  // namespace jitscope::dotnet
