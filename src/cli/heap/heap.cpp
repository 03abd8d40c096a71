#include <fmt/core.h>

#include <algorithm>

#include "analysis/heap/heap_summary.h"
#include "cli/common/terminal.h"
#include "cli/heap/heap_input.h"
#include "cli/heap/heap_report.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

constexpr size_t kRows = 20;
constexpr size_t kTreeRows = 60;
constexpr size_t kTextWidth = 60;

struct HeapReport {
  const HeapGraph& graph;
  const std::string& title;
  const ReportOptions& report;
  const HeapOptions& options;
  DominatorTree tree = find_dominators(graph);
  RetainedSizes sizes{tree};
  std::vector<TypeTotal> types = reachable_types(graph, sizes);
  UnreachableTypes unreachable = unreachable_types(graph, tree);

  uint64_t reachable_bytes() const { return tree.retained[0]; }

  std::string_view content_of(const DuplicateString& string) const {
    return graph.texts[graph.nodes[string.first].name];
  }
  bool may_be_cut(const DuplicateString& string) const {
    return content_of(string).size() >= graph.string_limit;
  }
};

void write_type(JsonWriter& json, const HeapGraph& graph, const TypeTotal& total) {
  json.field("type", graph.types[total.type]);
  json.field("count", total.count);
  json.field("self", total.self);
}

void print_heap_json(const HeapReport& heap) {
  const HeapGraph& graph = heap.graph;
  JsonWriter json;
  json.object([&] {
    json.field("nodes", graph.nodes.size());
    json.field("edges", graph.edges.size());
    json.field("total", heap.reachable_bytes() + sum_of(heap.unreachable.finalizing).self +
                            sum_of(heap.unreachable.garbage).self);
    json.field("reachable", heap.reachable_bytes());
    json.objects("rows", first_rows(heap.types, heap.report), [&](const TypeTotal& total) {
      write_type(json, graph, total);
      json.field("retained", total.retained);
    });
    const auto write_dead = [&](const TypeTotal& total) { write_type(json, graph, total); };
    json.objects("finalizing", first_rows(heap.unreachable.finalizing, heap.report), write_dead);
    json.objects("unreachable", first_rows(heap.unreachable.garbage, heap.report), write_dead);
    if (graph.peak_bytes != 0) json.field("peak", graph.peak_bytes);
    if (heap.options.tree) {
      const std::vector<Retainer> rows = largest_retainers(graph, heap.sizes);
      json.objects("tree", first_rows(rows, heap.report), [&](const Retainer& row) {
        json.field("depth", row.depth);
        json.field("type", graph.types[graph.nodes[row.largest].type]);
        json.field("count", row.count);
        json.field("retained", row.retained);
        json.field("id", graph.nodes[row.largest].id);
      });
    }
    if (heap.options.strings) {
      const std::vector<DuplicateString> rows = duplicate_strings(graph, heap.tree);
      json.objects("strings", first_rows(rows, heap.report), [&](const DuplicateString& string) {
        json.field("text", heap.content_of(string));
        json.field("cut", heap.may_be_cut(string));
        json.field("count", string.count);
        json.field("wasted", string.wasted);
        json.field("id", graph.nodes[string.first].id);
      });
    }
  });
  print_json(json);
}

void print_types(const HeapReport& heap) {
  Table table({">share", ">retained", ">self", ">count", "type"});
  std::vector<TypeTotal> types = heap.types;
  // Those only group the roots, and so retain everything.
  std::erase_if(types, [&](const TypeTotal& total) { return heap.graph.types[total.type] == "(synthetic)"; });
  for (const TypeTotal& total : first_rows(types, heap.report, kRows)) {
    table.add({percent_text(total.retained, heap.reachable_bytes()), size_text(total.retained),
               size_text(total.self), number_text(total.count),
               shorten(heap.graph.types[total.type], kTextWidth)});
  }
  print_heading("Types (retained = what would be freed with them)");
  table.print();
  print_line();
  print_line("Next: --tree for what holds the most, and --why TYPE for the fields that hold a type.");
}

void print_tree(const HeapReport& heap) {
  const std::vector<Retainer> rows = largest_retainers(heap.graph, heap.sizes);
  Table table({">share", ">retained", ">count", ">largest", "type"});
  for (const Retainer& row : first_rows(rows, heap.report, kTreeRows)) {
    const HeapNode& node = heap.graph.nodes[row.largest];
    table.add({percent_text(row.retained, heap.reachable_bytes()), size_text(row.retained),
               number_text(row.count), fmt::format("@{}", node.id),
               std::string(2 * row.depth, ' ') + (row.count == 1
                                                      ? describe_node(heap.graph, row.largest)
                                                      : shorten(heap.graph.types[node.type], kTextWidth))});
  }
  print_heading("Largest retainers, each above what only it keeps alive");
  table.print();
}

void print_strings(const HeapReport& heap) {
  const std::vector<DuplicateString> rows = duplicate_strings(heap.graph, heap.tree);
  if (rows.empty()) return print_line("No string is there twice.");
  Table table({">wasted", ">copies", ">one is", "text"});
  for (const DuplicateString& string : first_rows(rows, heap.report, kRows)) {
    table.add({size_text(string.wasted), number_text(string.count),
               fmt::format("@{}", heap.graph.nodes[string.first].id),
               shorten(valid_utf8(heap.content_of(string)), kTextWidth) +
                   (heap.may_be_cut(string) ? " (only the starts are compared)" : "")});
  }
  print_heading("Duplicate strings");
  table.print();
}

void print_heap_text(const HeapReport& heap) {
  const TypeTotal garbage = sum_of(heap.unreachable.garbage);
  print_heading(heap.title);
  print_line(fmt::format("{} in {}; another {} in {} is garbage or only weakly held",
                         size_text(heap.reachable_bytes()),
                         count_text(heap.tree.nodes.size(), "reachable object"), size_text(garbage.self),
                         count_text(garbage.count, "object")));
  for (const std::string& note : notes_on(heap.graph, heap.reachable_bytes(), heap.unreachable.finalizing))
    print_line(note);
  print_line();
  (heap.options.tree ? print_tree : heap.options.strings ? print_strings : print_types)(heap);
}

}  // namespace

int run_heap(const ReportOptions& report, const HeapOptions& options) {
  const OpenHeap heap = open_heap(report);
  if (options.why) {
    print_why(heap.graph, report, *options.why);
  } else {
    (report.json ? print_heap_json : print_heap_text)({heap.graph, heap.title, report, options});
  }
  return 0;
}

}  // namespace jitscope::cli
