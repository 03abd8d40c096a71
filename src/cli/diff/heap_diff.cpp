#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "base/error.h"
#include "cli/common/terminal.h"
#include "cli/diff/diff.h"
#include "cli/heap/heap_input.h"
#include "cli/heap/heap_report.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

constexpr size_t kTypeRows = 15;
constexpr size_t kPaths = 3;
constexpr size_t kTypeWidth = 60;

struct Amount {
  int64_t count = 0;
  int64_t self = 0;

  void add(const PathGroup& group, int sign) {
    count += sign * static_cast<int64_t>(group.count);
    self += sign * static_cast<int64_t>(group.self);
  }
};

struct TypeChange {
  std::string type;
  Amount now;
  Amount change;
  const PathGroup* holder = nullptr;  // The one that grew most.
  Amount holders_change;
};

// It keeps so little of the old snapshot that the two need never be in memory together.
class Changes {
 public:
  explicit Changes(const HeapGraph& old) {
    const RetainingPaths paths(old);
    for (const PathGroup& group : paths.groups()) {
      old_bytes_ += static_cast<double>(group.self);
      by_shape_[group.shape].add(group, -1);
      by_type_[old.types[old.nodes[group.example].type]].change.add(group, -1);
    }
  }

  double old_bytes() const { return old_bytes_; }

  // Most growth first.
  std::vector<TypeChange> up_to(const HeapGraph& graph, const RetainingPaths& paths) {
    for (const PathGroup& group : paths.groups()) {
      TypeChange& type = by_type_[graph.types[graph.nodes[group.example].type]];
      Amount& change = by_shape_[group.shape];
      for (Amount* amount : {&change, &type.now, &type.change}) amount->add(group, 1);
      if (change.self <= type.holders_change.self) continue;
      type.holder = &group;
      type.holders_change = change;
    }
    std::vector<TypeChange> rows;
    for (auto& [name, type] : by_type_) {
      type.type = name;
      if (type.change.self <= 0) type.holder = nullptr;
      if (type.change.count != 0 || type.change.self != 0) rows.push_back(type);
    }
    std::stable_sort(rows.begin(), rows.end(),
                     [](const TypeChange& a, const TypeChange& b) { return a.change.self > b.change.self; });
    return rows;
  }

 private:
  double old_bytes_ = 0;
  std::unordered_map<uint64_t, Amount> by_shape_;
  std::map<std::string, TypeChange> by_type_;
};

std::string with_sign(int64_t change, std::string (*text)(uint64_t)) {
  return (change < 0 ? '-' : '+') + text(std::abs(change));
}

int64_t total_change(const std::vector<TypeChange>& rows) {
  int64_t bytes = 0;
  for (const TypeChange& row : rows) bytes += row.change.self;
  return bytes;
}

void print_heap_diff_json(const HeapGraph& graph, const RetainingPaths& paths,
                          const std::vector<TypeChange>& rows, const ReportOptions& report) {
  JsonWriter json;
  json.object([&] {
    json.field("kind", "heap");
    json.field("change", total_change(rows));
    json.objects("rows", first_rows(rows, report), [&](const TypeChange& row) {
      json.field("type", row.type);
      json.field("count", row.now.count);
      json.field("self", row.now.self);
      json.field("count_change", row.change.count);
      json.field("self_change", row.change.self);
      write_path(json, graph, row.holder != nullptr ? paths.path_to(*row.holder) : std::vector<PathStep>(),
                 PathOf::group);
    });
  });
  print_json(json);
}

void print_heap_diff_text(const HeapGraph& graph, const RetainingPaths& paths,
                          const std::vector<TypeChange>& rows, const ReportOptions& report) {
  if (rows.empty()) return print_line("The two have the same reachable objects of each type.");
  print_heading("Reachable objects changed by " + with_sign(total_change(rows), size_text));
  Table table({">change", ">objects", ">now", ">count", "type"});
  // The rows that are cut are the smallest of either sign, so that the table explains the total.
  std::vector<TypeChange> largest = rows;
  std::ranges::stable_sort(largest, std::greater(),
                           [](const auto& row) { return std::abs(row.change.self); });
  largest.resize(first_rows(largest, report, kTypeRows).size());
  std::ranges::stable_sort(largest, std::greater(), [](const auto& row) { return row.change.self; });
  const std::span shown(largest);
  for (const TypeChange& row : shown) {
    table.add({with_sign(row.change.self, size_text), with_sign(row.change.count, number_text),
               size_text(row.now.self), number_text(row.now.count), shorten(row.type, kTypeWidth)});
  }
  if (shown.size() < rows.size()) {
    table.add({with_sign(total_change(rows) - total_change(largest), size_text), "", "", "",
               count_text(rows.size() - shown.size(), "other type")});
  }
  table.print();
  for (const TypeChange& row : shown.first(std::min(shown.size(), kPaths))) {
    if (row.holder == nullptr) continue;
    print_line();
    print_heading(fmt::format("{} of {} is held like this{}", with_sign(row.holders_change.self, size_text),
                              row.type,
                              row.holders_change.self > row.change.self ? ", and less by other paths" : ""));
    print_path(graph, paths.path_to(*row.holder), PathOf::group);
  }
}

}  // namespace

int diff_heaps(DiffSide& before, DiffSide& after, const DiffOptions& options) {
  if (!options.output.empty())
    throw Error(
        "heap snapshots have no flame graph; use -o NAME.html for a page, or add --cpu to compare samples");
  if (!options.snapshots.empty()) {
    before.report.snapshot = options.snapshots.front();
    after.report.snapshot = options.snapshots.back();
  }
  const bool is_one_file = after.inputs.empty();
  std::string old_title;
  Changes changes = [&] {
    const OpenHeap old =
        open_heap(before.inputs, before.report, is_one_file ? Pick::first_of_several : Pick::last);
    old_title = old.title;
    return Changes(old.graph);
  }();
  const ReportOptions& report = after.report;
  const OpenHeap heap = open_heap(is_one_file ? before.inputs : after.inputs, report);
  const HeapGraph& graph = heap.graph;
  if (!report.json) print_line(fmt::format("From {} to {}", old_title, heap.title));
  const RetainingPaths paths(graph);
  const std::vector<TypeChange> rows = changes.up_to(graph, paths);
  (report.json ? print_heap_diff_json : print_heap_diff_text)(graph, paths, rows, report);
  const auto growth = static_cast<double>(total_change(rows));
  return is_above(growth, changes.old_bytes(), options.fail_above)
             ? report_regression("the reachable heap", growth, changes.old_bytes(), *options.fail_above)
             : 0;
}

}  // namespace jitscope::cli
