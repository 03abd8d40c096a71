#pragma once

// Chooses and loads the heap snapshot that a command works on.

#include "analysis/heap/heap_graph.h"
#include "cli/common/report.h"

namespace jitscope::cli {

struct OpenHeap {
  analysis::HeapGraph graph;
  std::string title;
  std::set<std::string> code_files;  // Of the recording that holds it.
};

// Among the snapshots of the program's main heap, unless the options name one.
enum class Pick { last, first_of_several };

// The file is a snapshot, or a recording that holds some. It shows its progress on a terminal.
OpenHeap open_heap(const ReportOptions& report, Pick pick = Pick::last);
OpenHeap open_heap(Inputs& inputs, const ReportOptions& report, Pick pick = Pick::last);

// From recordings that are loaded already. It may narrow `profile` to the selection.
OpenHeap open_snapshot(Inputs& inputs, analysis::Profile& profile, const ReportOptions& report,
                       Pick pick = Pick::last);

}  // namespace jitscope::cli
