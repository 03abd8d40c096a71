#pragma once

// Formats objects and retaining paths, for `heap` and `diff`.

#include <span>

#include "analysis/heap/heap_summary.h"
#include "analysis/heap/retaining_paths.h"
#include "cli/common/report.h"

namespace jitscope::cli {

// Its type, with its name or the start of its content.
std::string describe_node(const analysis::HeapGraph& graph, analysis::NodeId node);

// Sentences on what the tables of reachable objects leave out.
std::vector<std::string> notes_on(const analysis::HeapGraph& graph, uint64_t reachable_bytes,
                                  std::span<const analysis::TypeTotal> finalizing);

// A path that stands for a group has no indexes or ids.
enum class PathOf { object, group };

std::string edge_text(const analysis::HeapGraph& graph, const analysis::PathStep& step, PathOf owner);

// The names of roots hold for a whole group; other names are only those of its example.
bool shows_name(const analysis::HeapNode& node, PathOf owner);

void write_path(JsonWriter& json, const analysis::HeapGraph& graph, std::span<const analysis::PathStep> steps,
                PathOf owner);
void print_path(const analysis::HeapGraph& graph, std::span<const analysis::PathStep> steps, PathOf owner);

void print_why(const analysis::HeapGraph& graph, const ReportOptions& report, const std::string& wanted);

}  // namespace jitscope::cli
