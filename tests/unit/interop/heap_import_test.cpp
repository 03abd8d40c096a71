#include "format/encoding.h"
#include "support/heap_files.h"

namespace jitscope::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Pair;
using ::testing::UnorderedElementsAre;

// Its fields are in an order that no V8 has. A global holds a weak table and its key.
const std::string kV8Snapshot = R"json({"snapshot":{"meta":{
"node_fields":["id","edge_count","extra","name","type","self_size"],
"node_types":["number","number","number","string",["string","object","synthetic"],"number"],
"edge_fields":["to_node","type","name_or_index"],
"edge_types":["node",["weak","property","shortcut","internal","element"],"string_or_number"]},
"node_count":6,"edge_count":7},"other":[{"a":"]\"}"}],
"nodes":[1,1,0,0,2,0, 3,3,0,1,1,1, 5,1,0,2,1,10, 7,1,0,3,1,100, 9,1,0,4,1,1000, 11,0,0,5,0,5000000000],
"edges":[6,2,0, 12,1,2, 18,4,99, 30,0,0, 24,3,6, 24,3,6, 18,1,3],
"strings":["","Global","Table","Key","Value","\u00e9\ud83d\ude00\ud800\n",
"1 / part of key (Key @7) -> value (Value @9) pair in WeakMap (table @5)"]})json";

std::string v8_error_with(std::string_view from, std::string_view to) {
  std::string text = kV8Snapshot;
  return error_of(text.replace(text.find(from), from.size(), to));
}

TEST(V8Heap, IsReadInAnyLayout) {
  const analysis::HeapGraph graph = import_bytes(kV8Snapshot);
  EXPECT_THAT(retained_by_type(graph),
              UnorderedElementsAre(Pair("(synthetic)", 1111), Pair("Global", 1111), Pair("Table", 1010),
                                   Pair("Key", 1100), Pair("Value", 1000)));
  EXPECT_EQ(graph.texts[graph.nodes[5].name], "é😀\uFFFD\n");
  EXPECT_EQ(unreachable_types(graph, find_dominators(graph)).garbage.at(0).self, 5'000'000'000U);
}

TEST(V8Heap, FaultsAreNamedWithTheirOffset) {
  EXPECT_THAT(
      v8_error_with("24,3,6, 18", "24,3,6, 36"),
      HasSubstr("at byte " + std::to_string(kV8Snapshot.find("],\n\"strings")) + ": an edge leads to 36"));
  EXPECT_THAT(v8_error_with("12,1,2", "13,1,2"), HasSubstr("an edge leads to 13"));
  EXPECT_THAT(v8_error_with("12,1,2", "12,1,70"), ContainsRegex("before byte [0-9]+ names string 70"));
  EXPECT_THAT(v8_error_with("12,1,2", "12,9,2"), HasSubstr("unknown type 9"));
  EXPECT_THAT(v8_error_with("12,1,2", "-12,1,2"), HasSubstr("whole number"));
  EXPECT_THAT(v8_error_with("\"node_count\":6", "\"node_count\":4000000000"),
              HasSubstr("claims 4000000000 nodes, more than"));
  EXPECT_THAT(v8_error_with("\"node_count\":6", "\"node_count\":5"), HasSubstr("more than the 5 nodes"));
  EXPECT_THAT(v8_error_with("\"edge_count\":7", "\"edge_count\":8"),
              HasSubstr("have 7 edges, and its header gives 8"));
  EXPECT_THAT(v8_error_with("self_size", "size"), HasSubstr("no field \"self_size\""));
  EXPECT_THAT(error_of(R"({"nodes":[{"id":1}]})"), HasSubstr("not a heap snapshot"));
  EXPECT_THAT(error_of(""), HasSubstr("is empty"));
  expect_damage_is_survived(kV8Snapshot);
}

TEST(V8Heap, TheFirstFaultOfALongArrayIsTheOneNamed) {
  constexpr size_t kEdges = 200'000;  // A second thread takes most of them.
  for (const size_t bad : {size_t{5}, kEdges / 2, kEdges - 2}) {
    std::string text = R"({"snapshot":{"meta":{"node_fields":["type","name","id","self_size","edge_count"],
"node_types":[["object"]],"edge_fields":["type","name_or_index","to_node"],"edge_types":[["element"]]},
"node_count":1,"edge_count":200000},"nodes":[0,0,1,8,200000],"edges":[0,0,0)";
    size_t offset = 0;
    for (size_t edge = 1; edge < kEdges; ++edge) {
      text += edge < bad ? ",0,0,0" : edge == bad ? ",0,0,7" : ",9,0,0";
      if (edge == bad) offset = text.size();
    }
    const std::string expected = "at byte " + std::to_string(offset) + ": an edge leads to 7,";
    EXPECT_THAT(error_of(text + R"(],"strings":[""]})"), HasSubstr(expected));
    EXPECT_THAT(error_of(text + ",x"), HasSubstr(expected));
  }
}

// Only the table of strings and a Page have an external string. The agent holds two scopes, and the Page one.
const std::string kAgentsSnapshot = R"json({"jitscope_peak_bytes":[77],"jitscope_external_strings":[9,5000],
"snapshot":{"meta":{"node_fields":["type","name","id","self_size","edge_count"],
"node_types":[["synthetic","object","string"]],"edge_fields":["type","name_or_index","to_node"],
"edge_types":[["element","internal"]]},"node_count":7,"edge_count":8},
"nodes":[0,0,1,0,3, 0,1,3,0,1, 0,2,5,0,2, 1,3,7,1,2, 2,0,9,10,0, 1,4,11,100,0, 1,5,13,1000,0],
"edges":[0,0,5, 0,1,10, 0,2,15, 1,7,20, 1,6,25, 1,6,30, 0,0,20, 0,1,25],
"strings":["","(External strings)","(Global handles)","Page","Held","Ended","4 / (module scope at exit)","1"]})json";

TEST(V8Heap, HasWhatTheAgentAddsAndNoFalseRoots) {
  const analysis::HeapGraph graph = import_bytes(kAgentsSnapshot);
  EXPECT_THAT(retained_by_type(graph),
              UnorderedElementsAre(Pair("(synthetic)", 6111), Pair("Page", 5111), Pair("(string)", 5010),
                                   Pair("Held", 100), Pair("Ended", 1000)));
  EXPECT_EQ(graph.peak_bytes, 77U);
  expect_damage_is_survived(kAgentsSnapshot);
}

// Numbers and texts, in Dart's encoding.
template <class... Values>
std::string pack(const Values&... values) {
  std::string bytes;
  const auto add = [&]<class Value>(const Value& value) {
    if constexpr (std::is_integral_v<Value>) {
      format::encode(bytes, static_cast<uint64_t>(value));
    } else {
      format::encode(bytes, std::string_view(value));
    }
  };
  (add(values), ...);
  return bytes;
}

std::string dart_snapshot(uint64_t objects = 4, uint64_t value = 4) {
  return "dartheap" + pack(0, "main", 0, 0, 0, 4) + pack(0, "Root", "", "", "", 0) +
         pack(0, "_WeakProperty", "", "dart:core", "", 2, 0, 0, "key_", "", 0, 1, "value_", "") +
         pack(0, "Key", "", "app", "", 0) + pack(0, "String", "", "dart:core", "", 0) + pack(5, objects) +
         pack(1, 1, 0, 3, 2, 0, 3) + pack(2, 10, 0, 2, 3, value) + pack(3, 100, 8, "named", 0) +
         pack(4, 1000, 5, 1, "\xe9", 0) + pack(1, 3, 50'000, "file");
}

TEST(DartHeap, HasEphemeronsAndExternalSizes) {
  const analysis::HeapGraph graph = import_bytes(dart_snapshot());
  EXPECT_THAT(retained_by_type(graph), UnorderedElementsAre(Pair("Root", 51'111), Pair("_WeakProperty", 1010),
                                                            Pair("Key", 51'100), Pair("String", 1000)));
  EXPECT_EQ(graph.texts[graph.nodes[3].name], "é");
}

TEST(DartHeap, FaultsAreNamedWithTheirOffset) {
  EXPECT_THAT(error_of(dart_snapshot(4, 5)), ContainsRegex("at byte [0-9]+: an edge leads to object 5"));
  EXPECT_THAT(error_of(dart_snapshot(uint64_t{1} << 40)), HasSubstr("objects, more than"));
  expect_damage_is_survived(dart_snapshot());
}

}  // namespace
}  // namespace jitscope::testing
